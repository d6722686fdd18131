kind: chain
split: train
form: project > New forum | name, description | Create + /projects/*/boards/* delete
goals:
- Create a new forum for the project "{project.name}" (under "Settings" > "Forums") with Name "{name}" and Description "{description}". Then remove the forum "{forum.name}" in the project "{project.name}".
- In the project "{project.name}", add a forum (under "Settings" > "Forums"). Set Name to "{name}" and Description to "{description}". Then delete the forum "{forum.name}" in the project "{project.name}".
rows:
  project:
    table: projects
    where:
      id: [1]
  forum:
    table: boards
    where:
      id: [1, 2]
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
- {open: /}
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Forums, kind: link}
- {click: Delete, kind: link, beside: '{forum.name}'}
checks:
- added: boards
  values: {project_id: '{project.id}', name: '{name}', description: '{description}'}
  name: new
- removed: boards
  where: {id: '{forum.id}'}
allow:
- changed: boards
  where: {project_id: '{project.id}'}
  columns: [position]
- removed: messages
  where: {board_id: '{forum.id}'}
- {removed: watchers}
