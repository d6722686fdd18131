kind: chain
split: train
form: Add Version | name, released= | Add + version > Modify Version | name=, released=, description | Submit changes
goals:
- Create a new version with Name "{name}". Then for the version "{version.name}", change Description to "{description_2}".
- 'Add a version. Set Name to "{name}". Then edit the version "{version.name}": set Description to "{description_2}".'
rows:
  version:
    table: version
    where:
      name: [Richards renewal, Richards forecast, Bishop redesign]
values:
  name: title
  description_2: sentence
near: /admin/ticket/versions
route:
- {click: Admin, kind: link}
- {click: Versions, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Add, kind: button}
- {open: /}
- {click: Admin, kind: link}
- {click: Versions, kind: link}
- {click: '{version.name}', kind: link}
- {type: 'Description: You may use WikiFormatting here.', text: '{description_2}'}
- {click: Submit changes, kind: button}
checks:
- added: version
  values: {name: '{name}'}
  name: new
- changed: version
  where: {name: '{version.name}'}
  values: {description: '{description_2}'}
