kind: chain
split: train
form: project > New document | category=, title, description | Create + project | name=, description=, homepage=, public=, subproject_of, inherit_members | Save
goals:
- Create a new document for the project "{project.name}" with Category "{category}", Title "{title}" and Description "{description}". Then in the project "{project.name}", open "Settings" and set Homepage to "{homepage_2}", and turn off "Calendar".
- In the project "{project.name}", add a document. Set Category to "{category}", Title to "{title}" and Description to "{description}". Then for the project "{project.name}", open "Settings", set Homepage to "{homepage_2}", and turn off "Calendar", then save.
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  category: {Walker invoice: 16, Bryant handover: 18, Technical documentation: 7}
  title: title
  description: sentence
  homepage_2: url
near: /projects/{project.identifier}/documents
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Documents, kind: link}
steps:
- {click: New document, kind: link}
- {select: Category, text: '{category}'}
- {type: Title, text: '{title}'}
- {type: Description, text: '{description}'}
- {click: Create, kind: button}
- {open: /}
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {type: Homepage, text: '{homepage_2}'}
- {click: Calendar, kind: checkbox}
- {click: Save, kind: button}
checks:
- added: documents
  values: {project_id: '{project.id}', category_id: '{category}', title: '{title}', description: '{description}'}
  name: new
- changed: projects
  where: {id: '{project.id}'}
  values: {homepage: '{homepage_2}'}
- removed: enabled_modules
  where: {project_id: '{project.id}', name: calendar}
