kind: create
split: test
form: Add new tag | name | Save
goals:
- Create a new tag with Name "{name}".
- Add a tag. Set Name to "{name}".
- 'I need a new tag. Name: "{name}".'
values:
  name: title
near: /?controller=TagController&action=index
route:
- {click: A, kind: link}
- {click: Settings, kind: link}
- {click: Tags management, kind: link}
steps:
- {click: Add new tag, kind: link}
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
checks:
- added: tags
  values: {name: '{name}', project_id: 0}
  name: new
