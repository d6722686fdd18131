kind: delete
split: train
form: enum priority >  checkbox > Remove selected items
goals:
- Delete the priority "{priority.name}".
- Remove the priority "{priority.name}".
- We no longer need the priority "{priority.name}". Please delete it.
rows:
  priority:
    table: enum
    where:
      type: priority
      name: [Warner migration, Warner campaign, Gaines survey]
near: /admin/ticket/priority
route:
- {click: Admin, kind: link}
- {click: Priorities, kind: link}
steps:
- {click: '', kind: checkbox, beside: '{priority.name}'}
- {click: Remove selected items, kind: button}
checks:
- removed: enum
  where: {type: '{priority.type}', name: '{priority.name}'}
allow:
- changed: enum
  where: {type: '{priority.type}'}
  columns: [value]
