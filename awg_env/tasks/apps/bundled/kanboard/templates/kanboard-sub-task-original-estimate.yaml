kind: lookup
split: train
form: sub-task | time_estimated | Original estimate
goals:
- What is the "Original estimate" of the sub-task "{sub_task.title}" in the task "{task.title}" in the project "{project.name}"?
- Look up the sub-task "{sub_task.title}" in the task "{task.title}" in the project "{project.name}", and tell me its "Original estimate".
- For the sub-task "{sub_task.title}" in the task "{task.title}" in the project "{project.name}", what is given as "Original estimate"?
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
- {click: Edit, kind: link}
- {read: Original estimate}
answer: '{sub_task.time_estimated}'
