kind: click
split: train
form: /?controller=TaskStatusController&action=close&task_id=* close this task > Yes
goals:
- Use "Close this task" on the task "{task.title}" in the project "{project.name}".
- For the task "{task.title}" in the project "{project.name}", choose "Close this task".
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where:
      id: [1, 2, 3]
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: Close this task, kind: link}
- {click: 'Yes', kind: button}
checks:
- changed: tasks
  where: {id: '{task.id}'}
  values: {is_active: 0}
allow:
- changed: tasks
  where: {id: '{task.id}'}
  columns: [date_completed]
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- changed: subtasks
  where: {task_id: '{task.id}'}
  columns: [status]
