kind: edit
split: test
form: column | title=, task_limit=, hide_tasks_in, write_your_text= | Save
goals:
- 'Edit the column "{column.title}" in the project "{project.name}": set the description to "{write_your_text}", and turn on "Hide tasks in this column in the dashboard".'
- For the column "{column.title}" in the project "{project.name}", change the description to "{write_your_text}", and turn on "Hide tasks in this column in the dashboard".
- In the column "{column.title}" in the project "{project.name}", set the description to "{write_your_text}", and turn on "Hide tasks in this column in the dashboard".
rows:
  project:
    table: projects
    where: {id: 1}
  column:
    table: columns
    where:
      id: [13, 14]
values:
  write_your_text: sentence
near: /?controller=ColumnController&action=index&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Columns, kind: link}
steps:
- {click: cog, kind: link, beside: '{column.title}'}
- {click: Edit, kind: link}
- {click: Hide tasks in this column in the dashboard, kind: checkbox}
- {type: Write your text in Markdown, text: '{write_your_text}'}
- {click: Save, kind: button}
checks:
- changed: columns
  where: {id: '{column.id}'}
  values: {description: '{write_your_text}', hide_in_dashboard: 1}
