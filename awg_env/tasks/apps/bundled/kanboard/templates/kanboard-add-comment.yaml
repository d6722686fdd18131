kind: create
split: train
form: task > Add a comment | new_comment, visibility= | Save
goals:
- Create a new comment for the task "{task.title}" in the project "{project.name}" with New comment "{new_comment}".
- In the task "{task.title}" in the project "{project.name}", add a comment. Set New comment to "{new_comment}".
- 'I need a new comment in the task "{task.title}" in the project "{project.name}". New comment: "{new_comment}".'
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where:
      id: [1, 2, 3]
values:
  new_comment: sentence
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: Add a comment, kind: link}
- {type: New comment, text: '{new_comment}'}
- {click: Save, kind: button}
checks:
- added: comments
  values: {task_id: '{task.id}', user_id: 1, comment: '{new_comment}'}
  name: new
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
