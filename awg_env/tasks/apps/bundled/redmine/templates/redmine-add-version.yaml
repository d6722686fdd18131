kind: create
split: train
form: project | name, description, wiki_page, due_date, sharing=, default_version | Create
goals:
- Create a new version for the project "{project.name}" with Name "{name}" and Due date "{due_date}".
- In the project "{project.name}", add a version. Set Name to "{name}" and Due date to "{due_date}".
- 'I need a new version in the project "{project.name}". Name: "{name}"; Due date: "{due_date}".'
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
checks:
- added: versions
  values: {project_id: '{project.id}', name: '{name}', effective_date: '{due_date}', status: open}
  name: new
