kind: lookup
split: train
form: task | position | Position
goals:
- What is the "Position" of the task "{task.title}" in the project "{project.name}"?
- Look up the task "{task.title}" in the project "{project.name}", and tell me its "Position".
- For the task "{task.title}" in the project "{project.name}", what is given as "Position"?
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where:
      id: [1, 2, 3]
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {read: Position}
answer: '{task.position}'
