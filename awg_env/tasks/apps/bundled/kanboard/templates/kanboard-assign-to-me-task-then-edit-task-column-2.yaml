kind: chain
split: train
form: /?controller=TaskModificationController&action=assignToMe&task_id=*&csrf_token=* assign to me + task | swimlane, column=, position=, insert_before_this, insert_after_this | Save
goals:
- Use "Assign to me" on the task "{task.title}" in the project "{project.name}". Then in the task "{task.title}" in the project "{project.name}", open "Move position" and set Column to "{column_2}".
- For the task "{task.title}" in the project "{project.name}", choose "Assign to me". Then for the task "{task.title}" in the project "{project.name}", open "Move position", set Column to "{column_2}", then save.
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
  column_2: [Done]
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: Assign to me, kind: link}
- {open: /}
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
- {click: Move position, kind: link}
- {select: Column, text: '{column_2}'}
- {click: Save, kind: button}
checks:
- changed: tasks
  where: {id: '{task.id}'}
  values: {owner_id: 1}
- changed: tasks
  where: {id: '{task.id}'}
  values: {column_id: 4}
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- changed: tasks
  where: {project_id: '{project.id}'}
  columns: [position]
- added: transitions
  where: {project_id: '{project.id}', task_id: '{task.id}'}
