kind: chain
split: test
form: /?controller=SwimlaneController&action=disable&project_id=*&swimlane_id=*&csrf_token=* disable + swimlane > Swimlane modification for the project | name=, write_your_text=, task_limit= | Save
goals:
- Use "Disable" on the swimlane "{swimlane.name}" in the project "{project.name}". Then for the swimlane "{swimlane.name}" in the project "{project.name}", change Task limit to "{task_limit_2}".
- 'For the swimlane "{swimlane.name}" in the project "{project.name}", choose "Disable". Then edit the swimlane "{swimlane.name}" in the project "{project.name}": set Task limit to "{task_limit_2}".'
rows:
  project:
    table: projects
    where:
      id: [1]
  swimlane:
    table: swimlanes
    where:
      id: [4, 5]
values:
  task_limit_2: number
near: /?controller=SwimlaneController&action=index&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Swimlanes, kind: link}
steps:
- {click: cog, kind: link, beside: '{swimlane.name}'}
- {click: Disable, kind: link}
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Swimlanes, kind: link}
- {click: cog, kind: link, beside: '{swimlane.name}'}
- {click: Edit, kind: link}
- {type: Task limit, text: '{task_limit_2}'}
- {click: Save, kind: button}
checks:
- changed: swimlanes
  where: {id: '{swimlane.id}'}
  values: {is_active: 0}
- changed: swimlanes
  where: {id: '{swimlane.id}'}
  values: {task_limit: '{task_limit_2}'}
allow:
- changed: swimlanes
  where: {id: 5, name: Newton renewal, is_active: 1, project_id: '{project.id}', description: Ask
      Newton about the proposal before Thursday., task_limit: 23}
  columns: [position]
- changed: swimlanes
  where: {id: '{swimlane.id}'}
  columns: [position]
