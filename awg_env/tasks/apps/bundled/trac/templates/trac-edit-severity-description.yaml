kind: edit
split: train
form: severity > Modify Severity | name=, description | Submit changes
goals:
- 'Edit the severity "{severity.name}": set Description to "{description}".'
- For the severity "{severity.name}", change Description to "{description}".
- In the severity "{severity.name}", set Description to "{description}".
rows:
  severity:
    table: enum
    where:
      type: severity
      name: [Herman launch, Herman inventory, Carney delivery]
values:
  description: sentence
near: /admin/ticket/severity/{severity.name}
route:
- {click: Admin, kind: link}
- {click: Severities, kind: link}
- {click: '{severity.name}', kind: link}
steps:
- {type: 'Description: You may use WikiFormatting here.', text: '{description}'}
- {click: Submit changes, kind: button}
checks:
- changed: enum
  where: {type: '{severity.type}', name: '{severity.name}'}
  values: {description: '{description}'}
