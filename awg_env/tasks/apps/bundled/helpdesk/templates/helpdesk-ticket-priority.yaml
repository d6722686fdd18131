kind: lookup
split: train
form: ticket | priority | Priority
goals:
- What is the "Priority" of the ticket "{ticket.id}"?
- Look up the ticket "{ticket.id}", and tell me its "Priority".
- For the ticket "{ticket.id}", what is given as "Priority"?
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8395, 8367, 8314]
steps:
- {read: Priority, beside: '{ticket.id}'}
answer: '{ticket.priority}'
