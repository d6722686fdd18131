kind: create
split: test
form: Activities (time tracking) » New value | name, active=, default_value | Create
goals:
- Create a new value (under "Administration" > "Enumerations" > "Activities (time tracking) » New value") with Name "{name}".
- Add a value (under "Administration" > "Enumerations" > "Activities (time tracking) » New value"). Set Name to "{name}".
- 'I need a new value (under "Administration" > "Enumerations" > "Activities (time tracking) » New value"). Name: "{name}".'
values:
  name: title
near: /enumerations/new?type=TimeEntryActivity
route:
- {click: Administration, kind: link}
- {click: Enumerations, kind: link}
- {click: New value, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Create, kind: button}
checks:
- added: enumerations
  values: {name: '{name}', is_default: 0, type: TimeEntryActivity, active: 1}
  name: new
