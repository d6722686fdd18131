kind: chain
split: train
form: task > Add a comment | new_comment, visibility= | Save + task > Add a sub-task | title, original_estimate, create_another_sub | Save
goals:
- Create a new comment for the task "{task.title}" in the project "{project.name}" with New comment "{new_comment}". Then in the task "{task.title}" in the project "{project.name}", add a sub-task. Set Title to "{title_2}" and Original estimate to "{original_estimate_2}".
- In the task "{task.title}" in the project "{project.name}", add a comment. Set New comment to "{new_comment}". Then create a new sub-task for the task "{task.title}" in the project "{project.name}" with Title "{title_2}" and Original estimate "{original_estimate_2}".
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
  new_comment: sentence
  title_2: sentence
  original_estimate_2: number
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: Add a comment, kind: link}
- {type: New comment, text: '{new_comment}'}
- {click: Save, kind: button}
- {open: /}
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
- {click: Add a sub-task, kind: link}
- {type: Title, text: '{title_2}'}
- {type: Original estimate, text: '{original_estimate_2}'}
- {click: Save, kind: button}
checks:
- added: comments
  values: {task_id: '{task.id}', user_id: 1, comment: '{new_comment}'}
  name: new
- added: subtasks
  values: {title: '{title_2}', status: 0, time_estimated: '{original_estimate_2}', time_spent: 0,
    task_id: '{task.id}', user_id: 0}
  name: new_2
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- changed: tasks
  where: {id: '{task.id}', title: '{task.title}', project_id: '{project.id}'}
  columns: [time_estimated]
