kind: delete
split: train
form: /documents/* delete
goals:
- Delete the document "{document.title}" in the project "{project.name}".
- Remove the document "{document.title}" in the project "{project.name}".
- We no longer need the document "{document.title}" in the project "{project.name}". Please delete it.
rows:
  project:
    table: projects
    where: {id: 1}
  document:
    table: documents
    where:
      id: [1, 2]
near: /documents/{document.id}
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Documents, kind: link}
- {click: '{document.title}', kind: link}
steps:
- {click: Delete, kind: link}
checks:
- removed: documents
  where: {id: '{document.id}'}
