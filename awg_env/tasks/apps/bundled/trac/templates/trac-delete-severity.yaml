kind: delete
split: train
form: enum severity >  checkbox > Remove selected items
goals:
- Delete the severity "{severity.name}".
- Remove the severity "{severity.name}".
- We no longer need the severity "{severity.name}". Please delete it.
rows:
  severity:
    table: enum
    where:
      type: severity
      name: [Herman launch, Herman inventory, Carney delivery]
near: /admin/ticket/severity
route:
- {click: Admin, kind: link}
- {click: Severities, kind: link}
steps:
- {click: '', kind: checkbox, beside: '{severity.name}'}
- {click: Remove selected items, kind: button}
checks:
- removed: enum
  where: {type: '{severity.type}', name: '{severity.name}'}
allow:
- changed: enum
  where: {type: '{severity.type}'}
  columns: [value]
