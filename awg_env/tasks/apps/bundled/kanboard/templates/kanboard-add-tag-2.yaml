kind: create
split: test
form: project > Add new tag | name | Save
goals:
- Create a new tag for the project "{project.name}" with Name "{name}".
- In the project "{project.name}", add a tag. Set Name to "{name}".
- 'I need a new tag in the project "{project.name}". Name: "{name}".'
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
checks:
- added: tags
  values: {name: '{name}', project_id: '{project.id}'}
  name: new
