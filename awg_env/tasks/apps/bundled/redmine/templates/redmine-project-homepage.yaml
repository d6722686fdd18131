kind: lookup
split: train
form: project | homepage | Homepage
goals:
- What is the "Homepage" of the project "{project.name}"?
- Look up the project "{project.name}", and tell me its "Homepage".
- For the project "{project.name}", what is given as "Homepage"?
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
near: /projects/{project.identifier}
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
steps:
- {read: Homepage}
answer: '{project.homepage}'
