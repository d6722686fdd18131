kind: click
split: train
form: /?controller=TaskModificationController&action=assignToMe&task_id=*&csrf_token=* assign to me
goals:
- Use "Assign to me" on the task "{task.title}" in the project "{project.name}".
- For the task "{task.title}" in the project "{project.name}", choose "Assign to me".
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
- {click: Assign to me, kind: link}
checks:
- changed: tasks
  where: {id: '{task.id}'}
  values: {owner_id: 1}
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
