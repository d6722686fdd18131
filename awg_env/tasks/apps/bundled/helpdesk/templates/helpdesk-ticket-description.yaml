kind: lookup
split: test
form: ticket | description | Description
goals:
- What is the "Description" of the ticket "{ticket.title}"?
- Look up the ticket "{ticket.title}", and tell me its "Description".
- For the ticket "{ticket.title}", what is given as "Description"?
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8412, 8413, 8414]
near: /tickets/{ticket.id}/edit/
route:
- {click: Logo Helpdesk, kind: link}
- {click: '*{ticket.title}', kind: link}
- {click: Actions, kind: button}
- {click: Edit, kind: link}
steps:
- {read: Description}
answer: '{ticket.description}'
