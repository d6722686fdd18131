kind: edit
split: train
form: category > Issue category | name=, assignee | Save
goals:
- 'Edit the category "{category.name}" in the project "{project.name}": set Name to "{name}".'
- For the category "{category.name}" in the project "{project.name}", change Name to "{name}".
- In the category "{category.name}" in the project "{project.name}", set Name to "{name}".
rows:
  project:
    table: projects
    where: {id: 1}
  category:
    table: issue_categories
    where:
      id: [1, 2]
values:
  name: title
near: /issue_categories/{category.id}/edit
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Issue categories, kind: link}
- {click: Edit, kind: link, beside: '{category.name}'}
steps:
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
checks:
- changed: issue_categories
  where: {id: '{category.id}'}
  values: {name: '{name}'}
