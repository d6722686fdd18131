kind: delete
split: train
form: enum resolution >  checkbox > Remove selected items
goals:
- Delete the resolution "{resolution.name}".
- Remove the resolution "{resolution.name}".
- We no longer need the resolution "{resolution.name}". Please delete it.
rows:
  resolution:
    table: enum
    where:
      type: resolution
      name: [Larsen forecast, Larsen redesign, Jacobson review]
near: /admin/ticket/resolution
route:
- {click: Admin, kind: link}
- {click: Resolutions, kind: link}
steps:
- {click: '', kind: checkbox, beside: '{resolution.name}'}
- {click: Remove selected items, kind: button}
checks:
- removed: enum
  where: {type: '{resolution.type}', name: '{resolution.name}'}
allow:
- changed: enum
  where: {type: '{resolution.type}'}
  columns: [value]
