kind: create
split: train
form: project > New category | name, assignee | Create
goals:
- Create a new category for the project "{project.name}" with Name "{name}".
- In the project "{project.name}", add a category. Set Name to "{name}".
- 'I need a new category in the project "{project.name}". Name: "{name}".'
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
checks:
- added: issue_categories
  values: {project_id: '{project.id}', name: '{name}'}
  name: new
