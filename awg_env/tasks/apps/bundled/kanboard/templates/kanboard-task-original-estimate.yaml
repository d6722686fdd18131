kind: lookup
split: train
form: task | time_estimated | Original estimate
goals:
- What is the "Original estimate" of the task "{task.title}" in the project "{project.name}"?
- Look up the task "{task.title}" in the project "{project.name}", and tell me its "Original estimate".
- For the task "{task.title}" in the project "{project.name}", what is given as "Original estimate"?
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where:
      id: [1, 2, 3]
near: /?controller=BoardViewController&action=show&project_id=1
route:
- {click: '{project.name}', kind: link}
steps:
- {click: edit, kind: link, beside: '{task.title}'}
- {read: Original estimate}
answer: '{task.time_estimated}'
