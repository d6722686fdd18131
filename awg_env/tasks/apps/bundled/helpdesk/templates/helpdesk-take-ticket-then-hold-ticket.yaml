kind: chain
split: train
form: /tickets/*/ take + Tickets > Actions > Hold
goals:
- Use "Take" on the ticket "{ticket.title}". Then for the ticket "{ticket.title}", choose "Hold".
- For the ticket "{ticket.title}", choose "Take". Then use "Hold" on the ticket "{ticket.title}".
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8413, 8414]
steps:
- {click: Take, kind: link, beside: '{ticket.title}'}
- {open: /dashboard/}
- {click: Logo Helpdesk, kind: link}
- {click: '*{ticket.title}', kind: link}
- {click: Actions, kind: button}
- {click: Hold, kind: button}
checks:
- changed: helpdesk_ticket
  where: {id: '{ticket.id}'}
  values: {assigned_to_id: 300}
- changed: helpdesk_ticket
  where: {id: '{ticket.id}'}
  values: {on_hold: 1}
allow:
- added: helpdesk_followup
  where: {ticket_id: '{ticket.id}'}
- {added: helpdesk_ticketchange}
- added: helpdesk_followup
  where: {ticket_id: '{ticket.id}'}
- {added: helpdesk_ticketchange}
