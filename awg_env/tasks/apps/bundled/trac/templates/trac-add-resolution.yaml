kind: create
split: train
form: Add Resolution | name | Add
goals:
- Create a new resolution (under "Admin" > "Resolutions") with Name "{name}".
- Add a resolution (under "Admin" > "Resolutions"). Set Name to "{name}".
- 'I need a new resolution (under "Admin" > "Resolutions"). Name: "{name}".'
values:
  name: title
near: /admin/ticket/resolution
route:
- {click: Admin, kind: link}
- {click: Resolutions, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Add, kind: button}
checks:
- added: enum
  values: {type: resolution, name: '{name}'}
  name: new
