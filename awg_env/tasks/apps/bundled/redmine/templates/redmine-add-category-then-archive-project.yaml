kind: chain
split: train
form: project > New category | name, assignee | Create + /projects/*/archive archive
goals:
- Create a new category for the project "{project.name}" with Name "{name}". Then for the project "{project.name}", choose "Archive".
- In the project "{project.name}", add a category. Set Name to "{name}". Then use "Archive" on the project "{project.name}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  name: title
near: /projects/{project.identifier}/issue_categories/new
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Issue categories, kind: link}
- {click: New category, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Create, kind: button}
- {open: /}
- {click: Projects, kind: link}
- {click: Administration, kind: link, nth: 2}
- {click: Archive, kind: link, beside: '{project.name}'}
checks:
- added: issue_categories
  values: {project_id: '{project.id}', name: '{name}'}
  name: new
- changed: projects
  where: {id: '{project.id}'}
  values: {status: 9}
