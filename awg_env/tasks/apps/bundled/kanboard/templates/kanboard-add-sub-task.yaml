kind: create
split: train
form: task > Add a sub-task | title, original_estimate, create_another_sub | Save
goals:
- Create a new sub-task for the task "{task.title}" in the project "{project.name}" with Title "{title}" and Original estimate "{original_estimate}".
- In the task "{task.title}" in the project "{project.name}", add a sub-task. Set Title to "{title}" and Original estimate to "{original_estimate}".
- 'I need a new sub-task in the task "{task.title}" in the project "{project.name}". Title: "{title}"; Original estimate: "{original_estimate}".'
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where:
      id: [1, 2, 3]
values:
  title: sentence
  original_estimate: number
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: Add a sub-task, kind: link}
- {type: Title, text: '{title}'}
- {type: Original estimate, text: '{original_estimate}'}
- {click: Save, kind: button}
checks:
- added: subtasks
  values: {title: '{title}', status: 0, time_estimated: '{original_estimate}', time_spent: 0, task_id: '{task.id}',
    user_id: 0}
  name: new
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- changed: tasks
  where: {id: '{task.id}', title: '{task.title}', project_id: '{project.id}'}
  columns: [time_estimated]
