kind: edit
split: train
form: link label > Link modification | label=, opposite_label | Save
goals:
- 'Edit the link label "{link_label.label}": set Label to "{label}".'
- For the link label "{link_label.label}", change Label to "{label}".
- In the link label "{link_label.label}", set Label to "{label}".
rows:
  link_label:
    table: links
    where:
      id: [12, 13, 14]
values:
  label: title
near: /?controller=LinkController&action=show
route:
- {click: A, kind: link}
- {click: Settings, kind: link}
- {click: Link labels, kind: link}
steps:
- {click: Edit, kind: link, beside: '{link_label.label}'}
- {type: Label, text: '{label}'}
- {click: Save, kind: button}
checks:
- changed: links
  where: {id: '{link_label.id}'}
  values: {label: '{label}'}
