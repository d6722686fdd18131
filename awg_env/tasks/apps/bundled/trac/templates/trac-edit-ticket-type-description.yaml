kind: edit
split: test
form: ticket type > Modify Ticket Type | name=, description | Submit changes
goals:
- 'Edit the ticket type "{ticket_type.name}": set Description to "{description}".'
- For the ticket type "{ticket_type.name}", change Description to "{description}".
- In the ticket type "{ticket_type.name}", set Description to "{description}".
rows:
  ticket_type:
    table: enum
    where:
      type: ticket_type
      name: [Butler launch, Butler proposal, Romero campaign]
values:
  description: sentence
near: /admin/ticket/type/{ticket_type.name}
route:
- {click: Admin, kind: link}
- {click: Ticket Types, kind: link}
- {click: '{ticket_type.name}', kind: link}
steps:
- {type: 'Description: You may use WikiFormatting here.', text: '{description}'}
- {click: Submit changes, kind: button}
checks:
- changed: enum
  where: {type: '{ticket_type.type}', name: '{ticket_type.name}'}
  values: {description: '{description}'}
