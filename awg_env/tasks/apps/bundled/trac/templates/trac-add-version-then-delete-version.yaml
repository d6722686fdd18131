kind: chain
split: train
form: Add Version | name, released= | Add + version version >  checkbox > Remove selected items
goals:
- Create a new version with Name "{name}". Then remove the version "{version.name}".
- Add a version. Set Name to "{name}". Then delete the version "{version.name}".
rows:
  version:
    table: version
    where:
      name: [Richards renewal, Richards forecast, Bishop redesign]
values:
  name: title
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
- {click: '', kind: checkbox, beside: '{version.name}'}
- {click: Remove selected items, kind: button}
checks:
- added: version
  values: {name: '{name}'}
  name: new
- removed: version
  where: {name: '{version.name}'}
