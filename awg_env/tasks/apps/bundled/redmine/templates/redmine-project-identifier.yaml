kind: lookup
split: train
form: project | identifier | Identifier
goals:
- What is the "Identifier" of the project "{project.name}"?
- Look up the project "{project.name}", and tell me its "Identifier".
- For the project "{project.name}", what is given as "Identifier"?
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
- {read: Identifier}
answer: '{project.identifier}'
