kind: delete
split: train
form: version version >  checkbox > Remove selected items
goals:
- Delete the version "{version.name}".
- Remove the version "{version.name}".
- We no longer need the version "{version.name}". Please delete it.
rows:
  version:
    table: version
    where:
      name: [Richards renewal, Richards forecast, Bishop redesign]
near: /admin/ticket/versions
route:
- {click: Admin, kind: link}
- {click: Versions, kind: link}
steps:
- {click: '', kind: checkbox, beside: '{version.name}'}
- {click: Remove selected items, kind: button}
checks:
- removed: version
  where: {name: '{version.name}'}
