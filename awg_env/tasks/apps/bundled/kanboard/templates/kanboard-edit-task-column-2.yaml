kind: edit
split: train
form: task | swimlane, column=, position=, insert_before_this, insert_after_this | Save
goals:
- For the task "{task.title}" in the project "{project.name}", open "Move position", set Column to "{column}", then save.
- In the task "{task.title}" in the project "{project.name}", open "Move position" and set Column to "{column}".
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where:
      id: [1, 2, 3]
values:
  column: [Done]
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: Move position, kind: link}
- {select: Column, text: '{column}'}
- {click: Save, kind: button}
checks:
- changed: tasks
  where: {id: '{task.id}'}
  values: {column_id: 4}
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- changed: tasks
  where: {project_id: '{project.id}'}
  columns: [position]
- added: transitions
  where: {project_id: '{project.id}', task_id: '{task.id}'}
