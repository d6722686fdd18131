kind: delete
split: train
form: enum ticket type >  checkbox > Remove selected items
goals:
- Delete the ticket type "{ticket_type.name}".
- Remove the ticket type "{ticket_type.name}".
- We no longer need the ticket type "{ticket_type.name}". Please delete it.
rows:
  ticket_type:
    table: enum
    where:
      type: ticket_type
      name: [Butler launch, Butler proposal, Romero campaign]
near: /admin/ticket/type
route:
- {click: Admin, kind: link}
- {click: Ticket Types, kind: link}
steps:
- {click: '', kind: checkbox, beside: '{ticket_type.name}'}
- {click: Remove selected items, kind: button}
checks:
- removed: enum
  where: {type: '{ticket_type.type}', name: '{ticket_type.name}'}
allow:
- changed: enum
  where: {type: '{ticket_type.type}'}
  columns: [value]
