kind: lookup
split: train
form: swimlane | task_limit | Task limit
goals:
- What is the "Task limit" of the swimlane "{swimlane.name}" in the project "{project.name}"?
- Look up the swimlane "{swimlane.name}" in the project "{project.name}", and tell me its "Task limit".
- For the swimlane "{swimlane.name}" in the project "{project.name}", what is given as "Task limit"?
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
- {read: Task limit, beside: '{swimlane.name}'}
answer: '{swimlane.task_limit}'
