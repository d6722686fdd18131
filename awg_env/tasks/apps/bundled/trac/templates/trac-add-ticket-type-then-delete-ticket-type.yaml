kind: chain
split: train
form: Add Ticket Type | name | Add + enum ticket type >  checkbox > Remove selected items
goals:
- Create a new ticket type (under "Admin" > "Ticket Types") with Name "{name}". Then remove the ticket type "{ticket_type.name}".
- Add a ticket type (under "Admin" > "Ticket Types"). Set Name to "{name}". Then delete the ticket type "{ticket_type.name}".
rows:
  ticket_type:
    table: enum
    where:
      type: ticket_type
      name: [Butler launch, Butler proposal, Romero campaign]
values:
  name: title
near: /admin/ticket/type
route:
- {click: Admin, kind: link}
- {click: Ticket Types, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Add, kind: button}
- {open: /}
- {click: Admin, kind: link}
- {click: Ticket Types, kind: link}
- {click: '', kind: checkbox, beside: '{ticket_type.name}'}
- {click: Remove selected items, kind: button}
checks:
- added: enum
  values: {type: ticket_type, name: '{name}'}
  name: new
- removed: enum
  where: {type: '{ticket_type.type}', name: '{ticket_type.name}'}
allow:
- changed: enum
  where: {type: '{ticket_type.type}'}
  columns: [value]
