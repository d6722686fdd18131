kind: chain
split: train
form: Document categories » New value | name, active=, default_value | Create + value > Activities (time tracking) | name=, active=, default_value | Save
goals:
- Create a new value (under "Administration" > "Enumerations" > "Document categories » New value") with Name "{name}". Then for the value "{value.name}" (under "Enumerations"), change Name to "{name_2}", and turn on "Default value".
- 'Add a value (under "Administration" > "Enumerations" > "Document categories » New value"). Set Name to "{name}". Then edit the value "{value.name}" (under "Enumerations"): set Name to "{name_2}", and turn on "Default value".'
rows:
  value:
    table: enumerations
    where:
      id: [10, 11, 12, 13]
values:
  name: title
  name_2: title
near: /enumerations/new?type=DocumentCategory
route:
- {click: Administration, kind: link}
- {click: Enumerations, kind: link}
- {click: New value, kind: link, nth: 3}
steps:
- {type: Name, text: '{name}'}
- {click: Create, kind: button}
- {open: /}
- {click: Administration, kind: link}
- {click: Enumerations, kind: link}
- {click: '{value.name}', kind: link}
- {type: Name, text: '{name_2}'}
- {click: Default value, kind: checkbox}
- {click: Save, kind: button}
checks:
- added: enumerations
  values: {name: '{name}', is_default: 0, type: DocumentCategory, active: 1}
  name: new
- changed: enumerations
  where: {id: '{value.id}'}
  values: {name: '{name_2}', is_default: 1}
allow:
- changed: enumerations
  where: {id: '{value.id}'}
  columns: [position_name]
- changed: enumerations
  where: {type: IssuePriority, active: 1, project_id: null, parent_id: null}
  columns: [is_default, position_name]
