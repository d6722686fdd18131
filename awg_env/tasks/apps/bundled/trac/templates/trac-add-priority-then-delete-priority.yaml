kind: chain
split: train
form: Add Priority | name | Add + enum priority >  checkbox > Remove selected items
goals:
- Create a new priority (under "Admin" > "Priorities") with Name "{name}". Then remove the priority "{priority.name}".
- Add a priority (under "Admin" > "Priorities"). Set Name to "{name}". Then delete the priority "{priority.name}".
rows:
  priority:
    table: enum
    where:
      type: priority
      name: [Warner migration, Warner campaign, Gaines survey]
values:
  name: title
near: /admin/ticket/priority
route:
- {click: Admin, kind: link}
- {click: Priorities, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Add, kind: button}
- {open: /}
- {click: Admin, kind: link}
- {click: Priorities, kind: link}
- {click: '', kind: checkbox, beside: '{priority.name}'}
- {click: Remove selected items, kind: button}
checks:
- added: enum
  values: {type: priority, name: '{name}'}
  name: new
- removed: enum
  where: {type: '{priority.type}', name: '{priority.name}'}
allow:
- changed: enum
  where: {type: '{priority.type}'}
  columns: [value]
