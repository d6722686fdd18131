kind: delete
split: train
form: /?controller=CategoryController&action=confirm&project_id=*&category_id=* remove > Yes
goals:
- Delete the category "{category.name}" in the project "{project.name}".
- Remove the category "{category.name}" in the project "{project.name}".
- We no longer need the category "{category.name}" in the project "{project.name}". Please delete it.
rows:
  project:
    table: projects
    where: {id: 1}
  category:
    table: project_has_categories
    where:
      id: [1, 2]
near: /?controller=CategoryController&action=index&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Categories, kind: link}
steps:
- {click: cog, kind: link, beside: '{category.name}'}
- {click: Remove, kind: link}
- {click: 'Yes', kind: button}
checks:
- removed: project_has_categories
  where: {id: '{category.id}'}
