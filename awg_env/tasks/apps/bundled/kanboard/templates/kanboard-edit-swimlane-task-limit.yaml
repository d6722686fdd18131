kind: edit
split: test
form: swimlane > Swimlane modification for the project | name=, write_your_text=, task_limit= | Save
goals:
- 'Edit the swimlane "{swimlane.name}" in the project "{project.name}": set Task limit to "{task_limit}".'
- For the swimlane "{swimlane.name}" in the project "{project.name}", change Task limit to "{task_limit}".
- In the swimlane "{swimlane.name}" in the project "{project.name}", set Task limit to "{task_limit}".
rows:
  project:
    table: projects
    where: {id: 1}
  swimlane:
    table: swimlanes
    where:
      id: [4, 5]
values:
  task_limit: number
near: /?controller=SwimlaneController&action=index&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Swimlanes, kind: link}
steps:
- {click: cog, kind: link, beside: '{swimlane.name}'}
- {click: Edit, kind: link}
- {type: Task limit, text: '{task_limit}'}
- {click: Save, kind: button}
checks:
- changed: swimlanes
  where: {id: '{swimlane.id}'}
  values: {task_limit: '{task_limit}'}
