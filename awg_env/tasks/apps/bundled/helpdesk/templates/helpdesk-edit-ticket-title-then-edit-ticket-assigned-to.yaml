kind: chain
split: test
form: ticket | reassign_ticket=, title=, comment=, public=, new_status, time_spent | Submit + ticket | assigned_to= | Save ticket assignment
goals:
- For the ticket "{ticket.title}", open "Edit", set Title to "{title}" and New Status to "{new_status}", then save. Then for the ticket "{ticket.title}", change Assigned to to "{assigned_to_2}".
- 'In the ticket "{ticket.title}", open "Edit" and set Title to "{title}" and New Status to "{new_status}". Then edit the ticket "{ticket.title}": set Assigned to to "{assigned_to_2}".'
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8412, 8413, 8414]
values:
  title: title
  new_status: [Duplicate]
  assigned_to_2: [Briony Gorringe]
near: /tickets/{ticket.id}/
route:
- {click: Logo Helpdesk, kind: link}
- {click: '*{ticket.title}', kind: link}
steps:
- {click: ellipsis-vertical, kind: button}
- {click: Edit, kind: link}
- {type: Title, text: '{title}'}
- {select: New Status, text: '{new_status}'}
- {click: Submit, kind: button}
- {open: /dashboard/}
- {click: Logo Helpdesk, kind: link}
- {click: '*{ticket.title}', kind: link}
- {select: Assigned to, text: '{assigned_to_2}'}
- {click: Save ticket assignment, kind: button}
checks:
- changed: helpdesk_followup
  where: {ticket_id: '{ticket.id}', public: 1, user_id: 300, new_status: null, message_id: null, time_spent: null}
  values: {title: '{title}', new_status: 5}
- changed: helpdesk_ticket
  where: {id: '{ticket.id}'}
  values: {assigned_to_id: 306}
allow:
- added: helpdesk_followup
  where: {ticket_id: '{ticket.id}'}
- {added: helpdesk_ticketchange}
