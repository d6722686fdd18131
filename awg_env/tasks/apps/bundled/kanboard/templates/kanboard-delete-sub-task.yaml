kind: delete
split: train
form: /?controller=SubtaskController&action=confirm&task_id=*&subtask_id=* remove > Yes
goals:
- Delete the sub-task "{sub_task.title}" in the task "{task.title}" in the project "{project.name}".
- Remove the sub-task "{sub_task.title}" in the task "{task.title}" in the project "{project.name}".
- We no longer need the sub-task "{sub_task.title}" in the task "{task.title}" in the project "{project.name}". Please delete it.
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where: {id: 1}
  sub_task:
    table: subtasks
    where:
      id: [1, 2]
near: /?controller=TaskViewController&action=show&task_id=1
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: cog, kind: link, beside: '{sub_task.title}'}
- {click: Remove, kind: link}
- {click: 'Yes', kind: button}
checks:
- removed: subtasks
  where: {id: '{sub_task.id}'}
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- changed: tasks
  where: {id: '{task.id}', title: '{task.title}', project_id: '{project.id}'}
  columns: [time_estimated]
