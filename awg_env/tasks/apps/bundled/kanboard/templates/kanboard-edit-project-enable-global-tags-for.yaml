kind: edit
split: test
form: project > Global tags | enable_global_tags= | Save
goals:
- For the project "{project.name}", open "Configure this project" > "Tags", turn off "Enable global tags for this project", then save.
- In the project "{project.name}", open "Configure this project" > "Tags" and turn off "Enable global tags for this project".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
near: /?controller=ProjectTagController&action=index&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Tags, kind: link}
steps:
- {click: Enable global tags for this project, kind: checkbox}
- {click: Save, kind: button}
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {enable_global_tags: 0}
