kind: delete
split: train
form: /?controller=SwimlaneController&action=confirm&project_id=*&swimlane_id=* remove > Yes
goals:
- Delete the swimlane "{swimlane.name}" in the project "{project.name}".
- Remove the swimlane "{swimlane.name}" in the project "{project.name}".
- We no longer need the swimlane "{swimlane.name}" in the project "{project.name}". Please delete it.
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
- {click: Remove, kind: link}
- {click: 'Yes', kind: button}
checks:
- removed: swimlanes
  where: {id: '{swimlane.id}'}
allow:
- changed: swimlanes
  where: {project_id: '{project.id}'}
  columns: [position]
