kind: chain
split: train
form: project | name, description, wiki_page, due_date, sharing=, default_version | Create + /projects/*/archive archive
goals:
- Create a new version for the project "{project.name}" with Name "{name}" and Due date "{due_date}". Then for the project "{project.name}", choose "Archive".
- In the project "{project.name}", add a version. Set Name to "{name}" and Due date to "{due_date}". Then use "Archive" on the project "{project.name}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  name: title
  due_date: date
near: /projects/{project.identifier}/versions/new?back_url=
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Versions, kind: link}
- {click: New version, kind: link}
steps:
- {type: Name, text: '{name}'}
- {type: Due date, text: '{due_date}'}
- {click: Create, kind: button}
- {open: /}
- {click: Projects, kind: link}
- {click: Administration, kind: link, nth: 2}
- {click: Archive, kind: link, beside: '{project.name}'}
checks:
- added: versions
  values: {project_id: '{project.id}', name: '{name}', effective_date: '{due_date}', status: open}
  name: new
- changed: projects
  where: {id: '{project.id}'}
  values: {status: 9}
