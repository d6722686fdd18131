kind: create
split: train
form: Add Version | name, released= | Add
goals:
- Create a new version with Name "{name}".
- Add a version. Set Name to "{name}".
- 'I need a new version. Name: "{name}".'
values:
  name: title
near: /admin/ticket/versions
route:
- {click: Admin, kind: link}
- {click: Versions, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Add, kind: button}
checks:
- added: version
  values: {name: '{name}'}
  name: new
