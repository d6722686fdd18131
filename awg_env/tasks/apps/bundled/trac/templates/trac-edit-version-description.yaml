kind: edit
split: train
form: version > Modify Version | name=, released=, description | Submit changes
goals:
- 'Edit the version "{version.name}": set Description to "{description}".'
- For the version "{version.name}", change Description to "{description}".
- In the version "{version.name}", set Description to "{description}".
rows:
  version:
    table: version
    where:
      name: [Richards renewal, Richards forecast, Bishop redesign]
values:
  description: sentence
near: /admin/ticket/versions/{version.name}
route:
- {click: Admin, kind: link}
- {click: Versions, kind: link}
- {click: '{version.name}', kind: link}
steps:
- {type: 'Description: You may use WikiFormatting here.', text: '{description}'}
- {click: Submit changes, kind: button}
checks:
- changed: version
  where: {name: '{version.name}'}
  values: {description: '{description}'}
