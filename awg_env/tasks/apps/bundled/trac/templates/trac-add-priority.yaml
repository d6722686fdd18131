kind: create
split: train
form: Add Priority | name | Add
goals:
- Create a new priority (under "Admin" > "Priorities") with Name "{name}".
- Add a priority (under "Admin" > "Priorities"). Set Name to "{name}".
- 'I need a new priority (under "Admin" > "Priorities"). Name: "{name}".'
values:
  name: title
near: /admin/ticket/priority
route:
- {click: Admin, kind: link}
- {click: Priorities, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Add, kind: button}
checks:
- added: enum
  values: {type: priority, name: '{name}'}
  name: new
