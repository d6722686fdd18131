kind: edit
split: train
form: document > Document | category=, title=, description= | Save
goals:
- 'Edit the document "{document.title}" in the project "{project.name}": set Category to "{category}" and Description to "{description}".'
- For the document "{document.title}" in the project "{project.name}", change Category to "{category}" and Description to "{description}".
- In the document "{document.title}" in the project "{project.name}", set Category to "{category}" and Description to "{description}".
rows:
  project:
    table: projects
    where: {id: 1}
  document:
    table: documents
    where:
      id: [1, 2]
values:
  category: {Technical documentation: 7, User documentation: 6}
  description: sentence
near: /documents/{document.id}/edit
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Documents, kind: link}
- {click: '{document.title}', kind: link}
- {click: Edit, kind: link}
steps:
- {select: Category, text: '{category}'}
- {type: Description, text: '{description}'}
- {click: Save, kind: button}
checks:
- changed: documents
  where: {id: '{document.id}'}
  values: {category_id: '{category}', description: '{description}'}
