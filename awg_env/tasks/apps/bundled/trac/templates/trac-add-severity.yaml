kind: create
split: test
form: Add Severity | name | Add
goals:
- Create a new severity (under "Admin" > "Severities") with Name "{name}".
- Add a severity (under "Admin" > "Severities"). Set Name to "{name}".
- 'I need a new severity (under "Admin" > "Severities"). Name: "{name}".'
values:
  name: title
near: /admin/ticket/severity
route:
- {click: Admin, kind: link}
- {click: Severities, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Add, kind: button}
checks:
- added: enum
  values: {type: severity, name: '{name}'}
  name: new
