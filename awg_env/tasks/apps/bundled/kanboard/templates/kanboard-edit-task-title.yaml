kind: edit
split: train
form: task | title=, description=, assignee=, priority=, due_date, start_date | Save
goals:
- 'Edit the task "{task.title}" in the project "{project.name}": set Title to "{title}" and Priority to "{priority}".'
- For the task "{task.title}" in the project "{project.name}", change Title to "{title}" and Priority to "{priority}".
- In the task "{task.title}" in the project "{project.name}", set Title to "{title}" and Priority to "{priority}".
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where:
      id: [1, 2, 3]
values:
  title: title
  priority: ['1', '2']
near: /?controller=BoardViewController&action=show&project_id=1
route:
- {click: '{project.name}', kind: link}
steps:
- {click: edit, kind: link, beside: '{task.title}'}
- {type: Title, text: '{title}'}
- {select: Priority, text: '{priority}'}
- {click: Save, kind: button}
checks:
- changed: tasks
  where: {id: '{task.id}'}
  values: {title: '{title}', priority: '{priority}'}
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
