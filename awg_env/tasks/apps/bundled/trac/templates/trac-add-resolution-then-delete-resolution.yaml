kind: chain
split: train
form: Add Resolution | name | Add + enum resolution >  checkbox > Remove selected items
goals:
- Create a new resolution (under "Admin" > "Resolutions") with Name "{name}". Then remove the resolution "{resolution.name}".
- Add a resolution (under "Admin" > "Resolutions"). Set Name to "{name}". Then delete the resolution "{resolution.name}".
rows:
  resolution:
    table: enum
    where:
      type: resolution
      name: [Larsen forecast, Larsen redesign, Jacobson review]
values:
  name: title
near: /admin/ticket/resolution
route:
- {click: Admin, kind: link}
- {click: Resolutions, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Add, kind: button}
- {open: /}
- {click: Admin, kind: link}
- {click: Resolutions, kind: link}
- {click: '', kind: checkbox, beside: '{resolution.name}'}
- {click: Remove selected items, kind: button}
checks:
- added: enum
  values: {type: resolution, name: '{name}'}
  name: new
- removed: enum
  where: {type: '{resolution.type}', name: '{resolution.name}'}
allow:
- changed: enum
  where: {type: '{resolution.type}'}
  columns: [value]
