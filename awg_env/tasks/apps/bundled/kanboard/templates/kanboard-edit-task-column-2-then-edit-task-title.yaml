kind: chain
split: train
form: task | swimlane, column=, position=, insert_before_this, insert_after_this | Save + task | title=, description=, assignee=, priority=, due_date, start_date | Save
goals:
- For the task "{task.title}" in the project "{project.name}", open "Move position", set Column to "{column}", then save. Then for the task "{task.title}" in the project "{project.name}", change Title to "{title_2}" and Priority to "{priority_2}".
- 'In the task "{task.title}" in the project "{project.name}", open "Move position" and set Column to "{column}". Then edit the task "{task.title}" in the project "{project.name}": set Title to "{title_2}" and Priority to "{priority_2}".'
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
  title_2: title
  priority_2: ['1', '2']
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
- {click: edit, kind: link, beside: '{task.title}'}
- {type: Title, text: '{title_2}'}
- {select: Priority, text: '{priority_2}'}
- {click: Save, kind: button}
checks:
- changed: tasks
  where: {id: '{task.id}'}
  values: {column_id: 4}
- changed: tasks
  where: {id: '{task.id}'}
  values: {title: '{title_2}', priority: '{priority_2}'}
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
