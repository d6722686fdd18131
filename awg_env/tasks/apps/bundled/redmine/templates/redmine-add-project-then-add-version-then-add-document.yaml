kind: chain
split: train
form: ' | name, description, identifier, homepage, public=, inherit_members | Create + project | name, description, wiki_page, due_date, sharing=, default_version | Create + project > New document | category=, title, description | Create'
goals:
- Create a new project with Name "{name}", Description "{description}", Identifier "{identifier}" and Homepage "{homepage}". Then in the project "{name}", add a version. Set Name to "{name_2}" and Due date to "{due_date_2}". Then in the project "{name}", add a document. Set Category to "{category_3}", Title to "{title_3}" and Description to "{description_3}".
- Add a project. Set Name to "{name}", Description to "{description}", Identifier to "{identifier}" and Homepage to "{homepage}". Then create a new version for the project "{name}" with Name "{name_2}" and Due date "{due_date_2}". Then create a new document for the project "{name}" with Category "{category_3}", Title "{title_3}" and Description "{description_3}".
values:
  name: title
  description: sentence
  identifier: word
  homepage: url
  name_2: title
  due_date_2: date
  category_3: {Walker invoice: 16, Bryant handover: 18, Technical documentation: 7}
  title_3: title
  description_3: sentence
near: /projects/new
route:
- {click: Projects, kind: link}
- {click: New project, kind: link}
steps:
- {type: Name, text: '{name}'}
- {type: Description, text: '{description}'}
- {type: Identifier, text: '{identifier}'}
- {type: Homepage, text: '{homepage}'}
- {click: Create, kind: button}
- {open: /}
- {click: Projects, kind: link}
- {click: '{name}', kind: link}
- {click: Settings, kind: link}
- {click: Versions, kind: link}
- {click: New version, kind: link}
- {type: Name, text: '{name_2}'}
- {type: Due date, text: '{due_date_2}'}
- {click: Create, kind: button}
- {open: /}
- {click: Projects, kind: link}
- {click: '{name}', kind: link}
- {click: Documents, kind: link}
- {click: New document, kind: link}
- {select: Category, text: '{category_3}'}
- {type: Title, text: '{title_3}'}
- {type: Description, text: '{description_3}'}
- {click: Create, kind: button}
checks:
- added: projects
  values: {name: '{name}', description: '{description}', homepage: '{homepage}', is_public: 1, identifier: '{identifier}',
    status: 1, inherit_members: 0}
  name: new
- added: versions
  values: {project_id: '{new.id}', name: '{name_2}', effective_date: '{due_date_2}', status: open}
  name: new_2
- added: documents
  values: {project_id: '{new.id}', category_id: '{category_3}', title: '{title_3}', description: '{description_3}'}
  name: new_3
allow:
- added: enabled_modules
  where: {project_id: '{new.id}'}
- added: projects_trackers
  where: {project_id: '{new.id}'}
- added: wikis
  where: {project_id: '{new.id}'}
- changed: projects
  columns: [lft, rgt]
