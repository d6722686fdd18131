kind: lookup
split: train
form: document | description | Description
goals:
- What is the "Description" of the document "{document.title}" in the project "{project.name}"?
- Look up the document "{document.title}" in the project "{project.name}", and tell me its "Description".
- For the document "{document.title}" in the project "{project.name}", what is given as "Description"?
rows:
  project:
    table: projects
    where: {id: 1}
  document:
    table: documents
    where:
      id: [1, 2]
near: /documents/{document.id}/edit
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Documents, kind: link}
- {click: '{document.title}', kind: link}
- {click: Edit, kind: link}
steps:
- {read: Description}
answer: '{document.description}'
