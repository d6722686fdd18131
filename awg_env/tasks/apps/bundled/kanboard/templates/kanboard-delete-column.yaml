kind: delete
split: train
form: /?controller=ColumnController&action=confirm&project_id=*&column_id=* remove > Yes
goals:
- Delete the column "{column.title}" in the project "{project.name}".
- Remove the column "{column.title}" in the project "{project.name}".
- We no longer need the column "{column.title}" in the project "{project.name}". Please delete it.
rows:
  project:
    table: projects
    where: {id: 1}
  column:
    table: columns
    where:
      id: [13, 14]
near: /?controller=ColumnController&action=index&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Columns, kind: link}
steps:
- {click: cog, kind: link, beside: '{column.title}'}
- {click: Remove, kind: link}
- {click: 'Yes', kind: button}
checks:
- removed: columns
  where: {id: '{column.id}'}
