kind: lookup
split: train
form: ticket | queue_id | Queue
goals:
- What is the "Queue" of the ticket "{ticket.id}"?
- Look up the ticket "{ticket.id}", and tell me its "Queue".
- For the ticket "{ticket.id}", what is given as "Queue"?
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8395, 8378, 8367, 8314]
  answer:
    table: helpdesk_queue
    where: {id: '{ticket.queue_id}'}
steps:
- {read: Queue, beside: '{ticket.id}'}
answer: '{answer.title}'
