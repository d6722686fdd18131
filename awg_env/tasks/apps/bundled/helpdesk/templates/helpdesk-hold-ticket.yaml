kind: click
split: train
form: Tickets > Actions > Hold
goals:
- Use "Hold" on the ticket "{ticket.title}".
- For the ticket "{ticket.title}", choose "Hold".
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8412, 8413, 8414]
near: /tickets/{ticket.id}/
route:
- {click: Logo Helpdesk, kind: link}
- {click: '*{ticket.title}', kind: link}
steps:
- {click: Actions, kind: button}
- {click: Hold, kind: button}
checks:
- changed: helpdesk_ticket
  where: {id: '{ticket.id}'}
  values: {on_hold: 1}
allow:
- added: helpdesk_followup
  where: {ticket_id: '{ticket.id}'}
- {added: helpdesk_ticketchange}
