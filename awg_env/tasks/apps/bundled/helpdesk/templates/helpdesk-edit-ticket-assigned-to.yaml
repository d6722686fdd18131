kind: edit
split: test
form: ticket | assigned_to= | Save ticket assignment
goals:
- 'Edit the ticket "{ticket.title}": set Assigned to to "{assigned_to}".'
- For the ticket "{ticket.title}", change Assigned to to "{assigned_to}".
- In the ticket "{ticket.title}", set Assigned to to "{assigned_to}".
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8412, 8413, 8414]
values:
  assigned_to: [Briony Gorringe]
near: /tickets/{ticket.id}/
route:
- {click: Logo Helpdesk, kind: link}
- {click: '*{ticket.title}', kind: link}
steps:
- {select: Assigned to, text: '{assigned_to}'}
- {click: Save ticket assignment, kind: button}
checks:
- changed: helpdesk_ticket
  where: {id: '{ticket.id}'}
  values: {assigned_to_id: 306}
allow:
- added: helpdesk_followup
  where: {ticket_id: '{ticket.id}'}
- {added: helpdesk_ticketchange}
