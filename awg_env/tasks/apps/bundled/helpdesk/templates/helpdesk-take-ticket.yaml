kind: click
split: train
form: /tickets/*/ take
goals:
- Use "Take" on the ticket "{ticket.title}".
- For the ticket "{ticket.title}", choose "Take".
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8413, 8414]
steps:
- {click: Take, kind: link, beside: '{ticket.title}'}
checks:
- changed: helpdesk_ticket
  where: {id: '{ticket.id}'}
  values: {assigned_to_id: 300}
allow:
- added: helpdesk_followup
  where: {ticket_id: '{ticket.id}'}
- {added: helpdesk_ticketchange}
