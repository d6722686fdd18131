kind: delete
split: train
form: /projects/*/boards/* delete
goals:
- Delete the forum "{forum.name}" in the project "{project.name}".
- Remove the forum "{forum.name}" in the project "{project.name}".
- We no longer need the forum "{forum.name}" in the project "{project.name}". Please delete it.
rows:
  project:
    table: projects
    where: {id: 1}
  forum:
    table: boards
    where:
      id: [1, 2]
near: /projects/fleming71/settings/boards
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Forums, kind: link}
steps:
- {click: Delete, kind: link, beside: '{forum.name}'}
checks:
- removed: boards
  where: {id: '{forum.id}'}
allow:
- changed: boards
  where: {project_id: '{project.id}'}
  columns: [position]
- removed: messages
  where: {board_id: '{forum.id}'}
- {removed: watchers}
