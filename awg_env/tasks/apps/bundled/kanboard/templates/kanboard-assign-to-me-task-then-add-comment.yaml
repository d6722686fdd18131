kind: chain
split: train
form: /?controller=TaskModificationController&action=assignToMe&task_id=*&csrf_token=* assign to me + task > Add a comment | new_comment, visibility= | Save
goals:
- Use "Assign to me" on the task "{task.title}" in the project "{project.name}". Then in the task "{task.title}" in the project "{project.name}", add a comment. Set New comment to "{new_comment_2}".
- For the task "{task.title}" in the project "{project.name}", choose "Assign to me". Then create a new comment for the task "{task.title}" in the project "{project.name}" with New comment "{new_comment_2}".
rows:
  project:
    table: projects
    where:
      id: [1]
  task:
    table: tasks
    where:
      id: [1, 2, 3]
values:
  new_comment_2: sentence
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: Assign to me, kind: link}
- {open: /}
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
- {click: Add a comment, kind: link}
- {type: New comment, text: '{new_comment_2}'}
- {click: Save, kind: button}
checks:
- changed: tasks
  where: {id: '{task.id}'}
  values: {owner_id: 1}
- added: comments
  values: {task_id: '{task.id}', user_id: 1, comment: '{new_comment_2}'}
  name: new_2
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
