kind: create
split: train
form: ' | name, description, identifier, homepage, public=, inherit_members | Create'
goals:
- Create a new project with Name "{name}", Description "{description}", Identifier "{identifier}" and Homepage "{homepage}".
- Add a project. Set Name to "{name}", Description to "{description}", Identifier to "{identifier}" and Homepage to "{homepage}".
- 'I need a new project. Name: "{name}"; Description: "{description}"; Identifier: "{identifier}"; Homepage: "{homepage}".'
values:
  name: title
  description: sentence
  identifier: word
  homepage: url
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
checks:
- added: projects
  values: {name: '{name}', description: '{description}', homepage: '{homepage}', is_public: 1, identifier: '{identifier}',
    status: 1, inherit_members: 0}
  name: new
allow:
- added: enabled_modules
  where: {project_id: '{new.id}'}
- added: projects_trackers
  where: {project_id: '{new.id}'}
- added: wikis
  where: {project_id: '{new.id}'}
- changed: projects
  columns: [lft, rgt]
