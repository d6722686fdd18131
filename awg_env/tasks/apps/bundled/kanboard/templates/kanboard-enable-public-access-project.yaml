kind: click
split: train
form: /?controller=ProjectViewController&action=updateSharing&project_id=*&switch=enable&csrf_token=* enable public access
goals:
- Use "Enable public access" on the project "{project.name}".
- For the project "{project.name}", choose "Enable public access".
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
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {is_public: 1}
allow:
- changed: projects
  where: {id: '{project.id}'}
  columns: [token]
