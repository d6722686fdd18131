kind: create
split: train
form: Add Component | name, owner | Add
goals:
- Create a new component with Name "{name}".
- Add a component. Set Name to "{name}".
- 'I need a new component. Name: "{name}".'
values:
  name: title
near: /admin/ticket/components
route:
- {click: Admin, kind: link}
- {click: Components, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Add, kind: button}
checks:
- added: component
  values: {name: '{name}'}
  name: new
