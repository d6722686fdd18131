kind: create
split: train
form: project > New forum | name, description | Create
goals:
- Create a new forum for the project "{project.name}" (under "Settings" > "Forums") with Name "{name}" and Description "{description}".
- In the project "{project.name}", add a forum (under "Settings" > "Forums"). Set Name to "{name}" and Description to "{description}".
- 'I need a new forum in the project "{project.name}" (under "Settings" > "Forums"). Name: "{name}"; Description: "{description}".'
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  name: title
  description: title
near: /projects/{project.identifier}/boards/new
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Forums, kind: link}
- {click: New forum, kind: link}
steps:
- {type: Name, text: '{name}'}
- {type: Description, text: '{description}'}
- {click: Create, kind: button}
checks:
- added: boards
  values: {project_id: '{project.id}', name: '{name}', description: '{description}'}
  name: new
