kind: delete
split: train
form: /issue_categories/* delete
goals:
- Delete the category "{category.name}" in the project "{project.name}".
- Remove the category "{category.name}" in the project "{project.name}".
- We no longer need the category "{category.name}" in the project "{project.name}". Please delete it.
rows:
  project:
    table: projects
    where: {id: 1}
  category:
    table: issue_categories
    where:
      id: [1, 2]
near: /projects/fleming71/settings/categories
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Issue categories, kind: link}
steps:
- {click: Delete, kind: link, beside: '{category.name}'}
checks:
- removed: issue_categories
  where: {id: '{category.id}'}
