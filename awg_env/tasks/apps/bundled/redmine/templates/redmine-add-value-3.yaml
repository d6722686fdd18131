kind: create
split: train
form: Document categories » New value | name, active=, default_value | Create
goals:
- Create a new value (under "Administration" > "Enumerations" > "Document categories » New value") with Name "{name}".
- Add a value (under "Administration" > "Enumerations" > "Document categories » New value"). Set Name to "{name}".
- 'I need a new value (under "Administration" > "Enumerations" > "Document categories » New value"). Name: "{name}".'
values:
  name: title
near: /enumerations/new?type=DocumentCategory
route:
- {click: Administration, kind: link}
- {click: Enumerations, kind: link}
- {click: New value, kind: link, nth: 3}
steps:
- {type: Name, text: '{name}'}
- {click: Create, kind: button}
checks:
- added: enumerations
  values: {name: '{name}', is_default: 0, type: DocumentCategory, active: 1}
  name: new
