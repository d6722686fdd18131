kind: delete
split: test
form: /versions/* delete
goals:
- Delete the version "{version.name}" in the project "{project.name}".
- Remove the version "{version.name}" in the project "{project.name}".
- We no longer need the version "{version.name}" in the project "{project.name}". Please delete it.
rows:
  project:
    table: projects
    where: {id: 1}
  version:
    table: versions
    where:
      id: [1, 2]
near: /projects/fleming71/settings/versions
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Versions, kind: link}
steps:
- {click: Delete, kind: link, beside: '{version.name}'}
checks:
- removed: versions
  where: {id: '{version.id}'}
