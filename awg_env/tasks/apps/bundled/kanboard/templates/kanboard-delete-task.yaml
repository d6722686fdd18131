kind: delete
split: train
form: /?controller=TaskSuppressionController&action=confirm&task_id=*&redirect=board remove > Yes
goals:
- Delete the task "{task.title}" in the project "{project.name}".
- Remove the task "{task.title}" in the project "{project.name}".
- We no longer need the task "{task.title}" in the project "{project.name}". Please delete it.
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
- {click: Remove, kind: link}
- {click: 'Yes', kind: button}
checks:
- removed: tasks
  where: {id: '{task.id}'}
allow:
- removed: comments
  where: {task_id: '{task.id}'}
- removed: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- removed: subtasks
  where: {task_id: '{task.id}'}
