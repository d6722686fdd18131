kind: edit
split: test
form: version | name=, description, status=, wiki_page, due_date=, sharing= | Save
goals:
- 'Edit the version "{version.name}" in the project "{project.name}": set Name to "{name}" and Sharing to "{sharing}".'
- For the version "{version.name}" in the project "{project.name}", change Name to "{name}" and Sharing to "{sharing}".
- In the version "{version.name}" in the project "{project.name}", set Name to "{name}" and Sharing to "{sharing}".
rows:
  project:
    table: projects
    where: {id: 1}
  version:
    table: versions
    where:
      id: [1, 2]
values:
  name: title
  sharing: [With project tree]
near: /versions/{version.id}/edit
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Versions, kind: link}
- {click: Edit, kind: link, beside: '{version.name}'}
steps:
- {type: Name, text: '{name}'}
- {select: Sharing, text: '{sharing}'}
- {click: Save, kind: button}
checks:
- changed: versions
  where: {id: '{version.id}'}
  values: {name: '{name}', sharing: tree}
