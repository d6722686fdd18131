kind: click
split: train
form: /?controller=ProjectStatusController&action=confirmDisable&project_id=* close this project > Yes
goals:
- Use "Close this project" on the project "{project.name}".
- For the project "{project.name}", choose "Close this project".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
near: /?controller=ProjectViewController&action=show&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
steps:
- {click: Close this project, kind: link}
- {click: 'Yes', kind: button}
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {is_active: 0}
