kind: edit
split: train
form: value > Activities (time tracking) | name=, active=, default_value | Save
goals:
- 'Edit the value "{value.name}" (under "Enumerations"): set Name to "{name}", and turn on "Default value".'
- For the value "{value.name}" (under "Enumerations"), change Name to "{name}", and turn on "Default value".
- In the value "{value.name}" (under "Enumerations"), set Name to "{name}", and turn on "Default value".
rows:
  value:
    table: enumerations
    where:
      id: [10, 11, 12, 13]
values:
  name: title
near: /enumerations/{value.id}/edit
route:
- {click: Administration, kind: link}
- {click: Enumerations, kind: link}
- {click: '{value.name}', kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Default value, kind: checkbox}
- {click: Save, kind: button}
checks:
- changed: enumerations
  where: {id: '{value.id}'}
  values: {name: '{name}', is_default: 1}
allow:
- changed: enumerations
  where: {id: '{value.id}'}
  columns: [position_name]
- changed: enumerations
  where: {type: IssuePriority, active: 1, project_id: null, parent_id: null}
  columns: [is_default, position_name]
