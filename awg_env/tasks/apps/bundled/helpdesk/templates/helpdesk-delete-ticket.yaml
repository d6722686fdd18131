kind: delete
split: test
form: ticket > Delete > Delete Ticket > Yes I Understand - Delete It Anyway
goals:
- Delete the ticket "{ticket.title}".
- Remove the ticket "{ticket.title}".
- We no longer need the ticket "{ticket.title}". Please delete it.
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8413, 8414]
steps:
- {click: Delete, kind: link, beside: '{ticket.title}'}
- {click: Yes I Understand - Delete It Anyway, kind: button}
checks:
- removed: helpdesk_ticket
  where: {id: '{ticket.id}'}
allow:
- removed: helpdesk_followup
  where: {ticket_id: '{ticket.id}'}
