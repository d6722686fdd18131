kind: chain
split: train
form: /?controller=ProjectViewController&action=updateSharing&project_id=*&switch=enable&csrf_token=* enable public access + /?controller=ProjectStatusController&action=confirmDisable&project_id=* close this project > Yes
goals:
- Use "Enable public access" on the project "{project.name}". Then for the project "{project.name}", choose "Close this project".
- For the project "{project.name}", choose "Enable public access". Then use "Close this project" on the project "{project.name}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
near: /?controller=ProjectViewController&action=share&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Public access, kind: link}
steps:
- {click: Enable public access, kind: link}
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Close this project, kind: link}
- {click: 'Yes', kind: button}
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {is_public: 1}
- changed: projects
  where: {id: '{project.id}'}
  values: {is_active: 0}
allow:
- changed: projects
  where: {id: '{project.id}'}
  columns: [token]
