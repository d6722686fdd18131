kind: chain
split: test
form: ticket | assigned_to= | Save ticket assignment + ticket | title=, queue=, submitter_e_mail=, description=, priority=, due_on= | Save Changes
goals:
- 'Edit the ticket "{ticket.title}": set Assigned to to "{assigned_to}". Then for the ticket "{ticket.title}", change Description to "{description_2}" and "Knowledge base item the user was viewing when they created this ticket." to "{knowledge_base_item_2}".'
- 'For the ticket "{ticket.title}", change Assigned to to "{assigned_to}". Then edit the ticket "{ticket.title}": set Description to "{description_2}" and "Knowledge base item the user was viewing when they created this ticket." to "{knowledge_base_item_2}".'
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8412, 8413, 8414]
values:
  assigned_to: [Briony Gorringe]
  description_2: sentence
  knowledge_base_item_2: ['Customer policies: Return periods']
near: /tickets/{ticket.id}/
route:
- {click: Logo Helpdesk, kind: link}
- {click: '*{ticket.title}', kind: link}
steps:
- {select: Assigned to, text: '{assigned_to}'}
- {click: Save ticket assignment, kind: button}
- {open: /dashboard/}
- {click: Logo Helpdesk, kind: link}
- {click: '*{ticket.title}', kind: link}
- {click: Actions, kind: button}
- {click: Edit, kind: link}
- {type: Description, text: '{description_2}'}
- {select: Knowledge base item the user was viewing when they created this ticket., text: '{knowledge_base_item_2}'}
- {click: Save Changes, kind: button}
checks:
- changed: helpdesk_ticket
  where: {id: '{ticket.id}'}
  values: {assigned_to_id: 306}
- changed: helpdesk_ticket
  where: {id: '{ticket.id}'}
  values: {description: '{description_2}', kbitem_id: 4}
allow:
- added: helpdesk_followup
  where: {ticket_id: '{ticket.id}'}
- {added: helpdesk_ticketchange}
