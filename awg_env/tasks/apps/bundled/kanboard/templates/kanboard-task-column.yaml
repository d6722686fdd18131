kind: lookup
split: train
form: task | column_id | Column
goals:
- What is the "Column" of the task "{task.title}" in the project "{project.name}"?
- Look up the task "{task.title}" in the project "{project.name}", and tell me its "Column".
- For the task "{task.title}" in the project "{project.name}", what is given as "Column"?
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where:
      id: [1, 2, 3]
  answer:
    table: columns
    where: {id: '{task.column_id}'}
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {read: Column}
answer: '{answer.title}'
