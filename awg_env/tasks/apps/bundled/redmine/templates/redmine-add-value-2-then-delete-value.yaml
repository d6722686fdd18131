kind: chain
split: test
form: Issue priorities » New value | name, active=, default_value | Create + /enumerations/* delete
goals:
- Create a new value (under "Administration" > "Enumerations" > "Issue priorities » New value") with Name "{name}". Then remove the value "{value.name}" (under "Enumerations").
- Add a value (under "Administration" > "Enumerations" > "Issue priorities » New value"). Set Name to "{name}". Then delete the value "{value.name}" (under "Enumerations").
rows:
  value:
    table: enumerations
    where:
      id: [10, 11, 13]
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
- {open: /}
- {click: Administration, kind: link}
- {click: Enumerations, kind: link}
- {click: Delete, kind: link, beside: '{value.name}'}
checks:
- added: enumerations
  values: {name: '{name}', is_default: 0, type: IssuePriority, active: 1}
  name: new
- removed: enumerations
  where: {id: '{value.id}'}
allow:
- changed: enumerations
  columns: [position_name]
- changed: enumerations
  columns: [position, position_name]
