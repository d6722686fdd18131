kind: create
split: test
form: Issue priorities » New value | name, active=, default_value | Create
goals:
- Create a new value (under "Administration" > "Enumerations" > "Issue priorities » New value") with Name "{name}".
- Add a value (under "Administration" > "Enumerations" > "Issue priorities » New value"). Set Name to "{name}".
- 'I need a new value (under "Administration" > "Enumerations" > "Issue priorities » New value"). Name: "{name}".'
values:
  name: title
near: /enumerations/new?type=IssuePriority
route:
- {click: Administration, kind: link}
- {click: Enumerations, kind: link}
- {click: New value, kind: link, nth: 2}
steps:
- {type: Name, text: '{name}'}
- {click: Create, kind: button}
checks:
- added: enumerations
  values: {name: '{name}', is_default: 0, type: IssuePriority, active: 1}
  name: new
allow:
- changed: enumerations
  columns: [position_name]
