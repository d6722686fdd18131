kind: chain
split: train
form: task | swimlane, column=, position=, insert_before_this, insert_after_this | Save + task | generate_recurrent_task=, trigger_to_generate=, factor_to_calculate=, timeframe_to_calculate=, base_date_to= | Save
goals:
- For the task "{task.title}" in the project "{project.name}", open "Move position", set Column to "{column}", then save. Then for the task "{task.title}" in the project "{project.name}", change Factor to calculate new due date to "{factor_to_calculate_2}" and Timeframe to calculate new due date to "{timeframe_to_calculate_2}".
- 'In the task "{task.title}" in the project "{project.name}", open "Move position" and set Column to "{column}". Then edit the task "{task.title}" in the project "{project.name}": set Factor to calculate new due date to "{factor_to_calculate_2}" and Timeframe to calculate new due date to "{timeframe_to_calculate_2}".'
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
  factor_to_calculate_2: number
  timeframe_to_calculate_2: [Month(s)]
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
- {click: Edit recurrence, kind: link}
- {type: Factor to calculate new due date, text: '{factor_to_calculate_2}'}
- {select: Timeframe to calculate new due date, text: '{timeframe_to_calculate_2}'}
- {click: Save, kind: button}
checks:
- changed: tasks
  where: {id: '{task.id}'}
  values: {column_id: 4}
- changed: tasks
  where: {id: '{task.id}'}
  values: {recurrence_factor: '{factor_to_calculate_2}', recurrence_timeframe: 1}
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
