kind: click
split: test
form: /?controller=TaskDuplicationController&action=duplicate&task_id=* > Yes
goals:
- Use "Duplicate" on the task "{task.title}" in the project "{project.name}".
- For the task "{task.title}" in the project "{project.name}", choose "Duplicate".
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
- {click: Duplicate, kind: link}
- {click: 'Yes', kind: button}
checks:
- added: task_has_links
  values: {link_id: 4, task_id: 4, opposite_task_id: '{task.id}'}
  name: new
- added: task_has_links
  values: {link_id: 5, task_id: '{task.id}', opposite_task_id: 4}
allow:
- added: project_activities
  where: {creator_id: '{new.id}', project_id: '{new.id}'}
- {added: subtasks}
- added: tasks
  where: {project_id: '{new.id}', creator_id: '{new.id}', swimlane_id: '{new.id}'}
