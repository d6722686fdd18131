kind: lookup
split: train
form: column | task_limit | Task limit
goals:
- What is the "Task limit" of the column "{column.title}" in the project "{project.name}"?
- Look up the column "{column.title}" in the project "{project.name}", and tell me its "Task limit".
- For the column "{column.title}" in the project "{project.name}", what is given as "Task limit"?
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
- {read: Task limit, beside: '{column.title}'}
answer: '{column.task_limit}'
