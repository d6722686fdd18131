kind: lookup
split: train
form: 'ticket | submitter_email | Submitter Submitter: Activate to sort'
goals:
- What is the submitter email of the ticket "{ticket.id}"?
- Look up the ticket "{ticket.id}", and tell me its submitter email.
- For the ticket "{ticket.id}", what is given as submitter email?
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [7350, 7353, 7354, 7358]
near: /tickets/
route:
- {click: All Tickets, kind: link}
steps:
- {read: 'Submitter Submitter: Activate to sort', beside: '{ticket.id}'}
answer: '{ticket.submitter_email}'
