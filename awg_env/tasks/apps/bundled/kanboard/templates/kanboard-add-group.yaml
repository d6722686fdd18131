kind: create
split: train
form: New group | name | Save
goals:
- Create a new group with Name "{name}".
- Add a group. Set Name to "{name}".
- 'I need a new group. Name: "{name}".'
values:
  name: title
near: /?controller=GroupListController&action=index
route:
- {click: A, kind: link}
- {click: Groups management, kind: link}
steps:
- {click: New group, kind: link}
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
checks:
- added: groups
  values: {name: '{name}'}
  name: new
