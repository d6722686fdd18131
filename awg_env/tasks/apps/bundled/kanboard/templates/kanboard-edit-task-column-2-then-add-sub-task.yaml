kind: chain
split: train
form: task | swimlane, column=, position=, insert_before_this, insert_after_this | Save + task > Add a sub-task | title, original_estimate, create_another_sub | Save
goals:
- For the task "{task.title}" in the project "{project.name}", open "Move position", set Column to "{column}", and save. Then in the task "{task.title}" in the project "{project.name}", add a sub-task. Set Title to "{title_2}" and Original estimate to "{original_estimate_2}".
- In the task "{task.title}" in the project "{project.name}", open "Move position" and set Column to "{column}". Then create a new sub-task for the task "{task.title}" in the project "{project.name}" with Title "{title_2}" and Original estimate "{original_estimate_2}".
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
  column: [Done]
  title_2: sentence
  original_estimate_2: number
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: Move position, kind: link}
- {select: Column, text: '{column}'}
- {click: Save, kind: button}
- {open: /}
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
- {click: Add a sub-task, kind: link}
- {type: Title, text: '{title_2}'}
- {type: Original estimate, text: '{original_estimate_2}'}
- {click: Save, kind: button}
checks:
- changed: tasks
  where: {id: '{task.id}'}
  values: {column_id: 4}
- added: subtasks
  values: {title: '{title_2}', status: 0, time_estimated: '{original_estimate_2}', time_spent: 0,
    task_id: '{task.id}', user_id: 0}
  name: new_2
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- changed: tasks
  where: {project_id: '{project.id}'}
  columns: [position]
- added: transitions
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- changed: tasks
  where: {id: '{task.id}', title: '{task.title}', project_id: '{project.id}'}
  columns: [time_estimated]
