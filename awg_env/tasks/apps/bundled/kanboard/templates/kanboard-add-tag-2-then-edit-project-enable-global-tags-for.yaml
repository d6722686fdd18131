kind: chain
split: test
form: project > Add new tag | name | Save + project > Global tags | enable_global_tags= | Save
goals:
- Create a new tag for the project "{project.name}" with Name "{name}". Then in the project "{project.name}", open "Configure this project" > "Tags" and turn off "Enable global tags for this project".
- In the project "{project.name}", add a tag. Set Name to "{name}". Then for the project "{project.name}", open "Configure this project" > "Tags", turn off "Enable global tags for this project", then save.
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  name: title
near: /?controller=ProjectTagController&action=index&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Tags, kind: link}
steps:
- {click: Add new tag, kind: link}
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Tags, kind: link}
- {click: Enable global tags for this project, kind: checkbox}
- {click: Save, kind: button}
checks:
- added: tags
  values: {name: '{name}', project_id: '{project.id}'}
  name: new
- changed: projects
  where: {id: '{project.id}'}
  values: {enable_global_tags: 0}
