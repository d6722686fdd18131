kind: edit
split: train
form: task | generate_recurrent_task=, trigger_to_generate=, factor_to_calculate=, timeframe_to_calculate=, base_date_to= | Save
goals:
- 'Edit the task "{task.title}" in the project "{project.name}": set Factor to calculate new due date to "{factor_to_calculate}" and Timeframe to calculate new due date to "{timeframe_to_calculate}".'
- For the task "{task.title}" in the project "{project.name}", change Factor to calculate new due date to "{factor_to_calculate}" and Timeframe to calculate new due date to "{timeframe_to_calculate}".
- In the task "{task.title}" in the project "{project.name}", set Factor to calculate new due date to "{factor_to_calculate}" and Timeframe to calculate new due date to "{timeframe_to_calculate}".
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where:
      id: [1, 2, 3]
values:
  factor_to_calculate: number
  timeframe_to_calculate: [Month(s)]
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: Edit recurrence, kind: link}
- {type: Factor to calculate new due date, text: '{factor_to_calculate}'}
- {select: Timeframe to calculate new due date, text: '{timeframe_to_calculate}'}
- {click: Save, kind: button}
checks:
- changed: tasks
  where: {id: '{task.id}'}
  values: {recurrence_factor: '{factor_to_calculate}', recurrence_timeframe: 1}
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
