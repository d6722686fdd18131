kind: create
split: test
form: Add link label | label, opposite_label | Save
goals:
- Create a new link label with Label "{label}".
- Add a link label. Set Label to "{label}".
- 'I need a new link label. Label: "{label}".'
values:
  label: title
near: /?controller=LinkController&action=show
route:
- {click: A, kind: link}
- {click: Settings, kind: link}
- {click: Link labels, kind: link}
steps:
- {click: Add link label, kind: link}
- {type: Label, text: '{label}'}
- {click: Save, kind: button}
checks:
- added: links
  values: {label: '{label}', opposite_id: 0}
  name: new
