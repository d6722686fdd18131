kind: create
split: train
form: Add Ticket Type | name | Add
goals:
- Create a new ticket type (under "Admin" > "Ticket Types") with Name "{name}".
- Add a ticket type (under "Admin" > "Ticket Types"). Set Name to "{name}".
- 'I need a new ticket type (under "Admin" > "Ticket Types"). Name: "{name}".'
values:
  name: title
near: /admin/ticket/type
route:
- {click: Admin, kind: link}
- {click: Ticket Types, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Add, kind: button}
checks:
- added: enum
  values: {type: ticket_type, name: '{name}'}
  name: new
