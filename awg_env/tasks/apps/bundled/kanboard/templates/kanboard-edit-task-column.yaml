kind: edit
split: train
form: task | swimlane, column=, category, assignee= | Save
goals:
- For the task "{task.title}" in the project "{project.name}", open "Duplicate to project", set Column to "{column}", then save.
- In the task "{task.title}" in the project "{project.name}", open "Duplicate to project" and set Column to "{column}".
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where:
      id: [1, 2, 3]
values:
  column: [Work in progress]
near: /?controller=TaskViewController&action=show&task_id={task.id}
route:
- {click: '{project.name}', kind: link}
- {click: '{task.title}', kind: link}
steps:
- {click: Duplicate to project, kind: link}
- {select: Column, text: '{column}'}
- {click: Save, kind: button}
checks:
- added: tasks
  values: {title: '{task.title}', color_id: yellow, project_id: 2, column_id: 7, owner_id: 0, is_active: 1,
    score: 0, date_due: 0, category_id: 0, creator_id: 1, time_spent: 0, swimlane_id: 2, recurrence_status: 0,
    recurrence_trigger: 0, recurrence_factor: 0, recurrence_timeframe: 0, recurrence_basedate: 0,
    priority: 0}
  name: new
allow:
- {added: project_activities}
- added: subtasks
  where: {task_id: '{new.id}'}
- added: task_has_links
  where: {link_id: 4, task_id: 4, opposite_task_id: '{task.id}'}
- added: task_has_links
  where: {link_id: 5, task_id: '{task.id}', opposite_task_id: 4}
- added: transitions
  where: {task_id: '{new.id}'}
