kind: lookup
split: test
form: version | effective_date | Due date
goals:
- What is the "Due date" of the version "{version.name}" in the project "{project.name}"?
- Look up the version "{version.name}" in the project "{project.name}", and tell me its "Due date".
- For the version "{version.name}" in the project "{project.name}", what is given as "Due date"?
rows:
  project:
    table: projects
    where: {id: 1}
  version:
    table: versions
    where:
      id: [1, 2]
near: /versions/{version.id}/edit
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Versions, kind: link}
- {click: Edit, kind: link, beside: '{version.name}'}
steps:
- {read: Due date}
answer: '{version.effective_date}'
