kind: chain
split: train
form: task > Add a comment | new_comment, visibility= | Save + task | swimlane, column=, category, assignee= | Save
goals:
- Create a new comment for the task "{task.title}" in the project "{project.name}" with New comment "{new_comment}". Then in the task "{task.title}" in the project "{project.name}", open "Duplicate to project" and set Column to "{column_2}".
- In the task "{task.title}" in the project "{project.name}", add a comment. Set New comment to "{new_comment}". Then for the task "{task.title}" in the project "{project.name}", open "Duplicate to project", set Column to "{column_2}", then save.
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
  new_comment: sentence
  column_2: [Work in progress]
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: Add a comment, kind: link}
- {type: New comment, text: '{new_comment}'}
- {click: Save, kind: button}
- {open: /}
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
- {click: Duplicate to project, kind: link}
- {select: Column, text: '{column_2}'}
- {click: Save, kind: button}
checks:
- added: comments
  values: {task_id: '{task.id}', user_id: 1, comment: '{new_comment}'}
  name: new
- added: tasks
  values: {title: '{task.title}', color_id: yellow, project_id: 2, column_id: 7, owner_id: 0, is_active: 1,
    score: 0, date_due: 0, category_id: 0, creator_id: 1, time_spent: 0, swimlane_id: 2, recurrence_status: 0,
    recurrence_trigger: 0, recurrence_factor: 0, recurrence_timeframe: 0, recurrence_basedate: 0,
    priority: 0}
  name: new_2
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
- {added: project_activities}
- added: subtasks
  where: {task_id: '{new_2.id}'}
- added: task_has_links
  where: {link_id: 4, task_id: 4, opposite_task_id: '{task.id}'}
- added: task_has_links
  where: {link_id: 5, task_id: '{task.id}', opposite_task_id: 4}
- added: transitions
  where: {task_id: '{new_2.id}'}
