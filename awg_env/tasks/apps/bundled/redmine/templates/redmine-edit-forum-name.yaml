kind: edit
split: test
form: forum > Forum | name=, description=, parent_forum | Save
goals:
- 'Edit the forum "{forum.name}" in the project "{project.name}": set Name to "{name}".'
- For the forum "{forum.name}" in the project "{project.name}", change Name to "{name}".
- In the forum "{forum.name}" in the project "{project.name}", set Name to "{name}".
rows:
  project:
    table: projects
    where: {id: 1}
  forum:
    table: boards
    where:
      id: [1, 2]
values:
  name: title
near: /projects/fleming71/boards/{forum.id}/edit
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Forums, kind: link}
- {click: Edit, kind: link, beside: '{forum.name}'}
steps:
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
checks:
- changed: boards
  where: {id: '{forum.id}'}
  values: {name: '{name}'}
