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
- added: helpdesk_followup
  values: {ticket_id: '{ticket.id}', title: Assigned to briony_gorringe, public: 0, user_id: 300,
    comment: '', new_status: null, message_id: null, time_spent: null}
  name: new
allow:
- changed: helpdesk_ticket
  where: {id: '{ticket.id}', title: '{ticket.title}'}
  columns: [assigned_to_id]
- added: helpdesk_ticketchange
  where: {followup_id: '{new.id}'}
