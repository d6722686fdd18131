kind: delete
split: test
form: /?controller=LinkController&action=confirm&link_id=* remove > Yes
goals:
- Delete the link label "{link_label.label}".
- Remove the link label "{link_label.label}".
- We no longer need the link label "{link_label.label}". Please delete it.
rows:
  link_label:
    table: links
    where:
      id: [12, 13, 14]
near: /?controller=LinkController&action=show
route:
- {click: A, kind: link}
- {click: Settings, kind: link}
- {click: Link labels, kind: link}
steps:
- {click: Remove, kind: link, beside: '{link_label.label}'}
- {click: 'Yes', kind: button}
checks:
- removed: links
  where: {id: '{link_label.id}'}
