kind: lookup
split: train
form: project | description | Description
goals:
- What is the "Description" of the project "{project.name}"?
- Look up the project "{project.name}", and tell me its "Description".
- For the project "{project.name}", what is given as "Description"?
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
near: /projects/{project.identifier}/settings
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
steps:
- {read: Description}
answer: '{project.description}'
