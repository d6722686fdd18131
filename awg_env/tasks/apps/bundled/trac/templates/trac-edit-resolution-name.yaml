kind: edit
split: test
form: resolution > Modify Resolution | name=, description | Submit changes
goals:
- 'Edit the resolution "{resolution.name}": set Name to "{name}".'
- For the resolution "{resolution.name}", change Name to "{name}".
- In the resolution "{resolution.name}", set Name to "{name}".
rows:
  resolution:
    table: enum
    where:
      type: resolution
      name: [Larsen forecast, Larsen redesign, Jacobson review]
values:
  name: title
near: /admin/ticket/resolution/{resolution.name}
route:
- {click: Admin, kind: link}
- {click: Resolutions, kind: link}
- {click: '{resolution.name}', kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Submit changes, kind: button}
checks:
- added: enum
  values: {type: '{resolution.type}', name: '{name}'}
  name: new
- removed: enum
  where: {type: '{resolution.type}', name: '{resolution.name}'}
