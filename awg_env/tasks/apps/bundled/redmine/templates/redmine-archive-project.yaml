kind: click
split: train
form: /projects/*/archive archive
goals:
- Use "Archive" on the project "{project.name}".
- For the project "{project.name}", choose "Archive".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
near: /admin/projects
route:
- {click: Projects, kind: link}
- {click: Administration, kind: link, nth: 2}
steps:
- {click: Archive, kind: link, beside: '{project.name}'}
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {status: 9}
