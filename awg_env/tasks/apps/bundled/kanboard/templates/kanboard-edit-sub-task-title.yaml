kind: edit
split: train
form: sub-task > Edit a sub-task | title=, original_estimate=, time_spent= | Save
goals:
- 'Edit the sub-task "{sub_task.title}" in the task "{task.title}" in the project "{project.name}": set Title to "{title}".'
- For the sub-task "{sub_task.title}" in the task "{task.title}" in the project "{project.name}", change Title to "{title}".
- In the sub-task "{sub_task.title}" in the task "{task.title}" in the project "{project.name}", set Title to "{title}".
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where: {id: 1}
  sub_task:
    table: subtasks
    where:
      id: [1, 2]
values:
  title: title
near: /?controller=TaskViewController&action=show&task_id=1
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: cog, kind: link, beside: '{sub_task.title}'}
- {click: Edit, kind: link}
- {type: Title, text: '{title}'}
- {click: Save, kind: button}
checks:
- changed: subtasks
  where: {id: '{sub_task.id}'}
  values: {title: '{title}'}
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
