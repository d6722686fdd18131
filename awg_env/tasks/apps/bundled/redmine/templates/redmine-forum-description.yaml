kind: lookup
split: test
form: forum | description | Description
goals:
- What is the "Description" of the forum "{forum.name}" in the project "{project.name}"?
- Look up the forum "{forum.name}" in the project "{project.name}", and tell me its "Description".
- For the forum "{forum.name}" in the project "{project.name}", what is given as "Description"?
rows:
  project:
    table: projects
    where: {id: 1}
  forum:
    table: boards
    where:
      id: [1, 2]
near: /projects/fleming71/boards/{forum.id}/edit
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Forums, kind: link}
- {click: Edit, kind: link, beside: '{forum.name}'}
steps:
- {read: Description}
answer: '{forum.description}'
