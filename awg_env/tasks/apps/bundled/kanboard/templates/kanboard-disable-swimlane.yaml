kind: click
split: test
form: /?controller=SwimlaneController&action=disable&project_id=*&swimlane_id=*&csrf_token=* disable
goals:
- Use "Disable" on the swimlane "{swimlane.name}" in the project "{project.name}".
- For the swimlane "{swimlane.name}" in the project "{project.name}", choose "Disable".
rows:
  project:
    table: projects
    where: {id: 1}
  swimlane:
    table: swimlanes
    where:
      id: [4, 5]
near: /?controller=SwimlaneController&action=index&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Swimlanes, kind: link}
steps:
- {click: cog, kind: link, beside: '{swimlane.name}'}
- {click: Disable, kind: link}
checks:
- changed: swimlanes
  where: {id: '{swimlane.id}'}
  values: {is_active: 0}
allow:
- changed: swimlanes
  where: {id: 5, name: Newton renewal, is_active: 1, project_id: '{project.id}', description: Ask
      Newton about the proposal before Thursday., task_limit: 23}
  columns: [position]
- changed: swimlanes
  where: {id: '{swimlane.id}'}
  columns: [position]
