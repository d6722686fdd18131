kind: chain
split: train
form: ' | queue, summary_of_the, description_of_your, priority=, due_on_optional, submitter_e_mail= | Submit Ticket + /tickets/*/ take'
goals:
- Create a new ticket with Queue "{queue}", Summary of the problem "{summary_of_the}", Description of your issue "{description_of_your}" and Due on "{due_on_optional}". Then for the ticket "{ticket.title}", choose "Take".
- Add a ticket. Set Queue to "{queue}", Summary of the problem to "{summary_of_the}", Description of your issue to "{description_of_your}" and Due on to "{due_on_optional}". Then use "Take" on the ticket "{ticket.title}".
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8413, 8414]
values:
  queue: {Suppliers: 5, Returns: 3, Website: 6}
  summary_of_the: title
  description_of_your: sentence
  due_on_optional: date
near: /tickets/submit/
route:
- {click: New Ticket, kind: link}
steps:
- {select: Queue, text: '{queue}'}
- {type: Summary of the problem, text: '{summary_of_the}'}
- {type: Description of your issue, text: '{description_of_your}'}
- {type: Due on (Optional), text: '{due_on_optional}'}
- {click: Submit Ticket, kind: button}
- {open: /dashboard/}
- {click: Take, kind: link, beside: '{ticket.title}'}
checks:
- added: helpdesk_ticket
  values: {title: '{summary_of_the}', queue_id: '{queue}', submitter_email: sasha.wrenfield@example.com,
    status: 1, on_hold: 0, description: '{description_of_your}', priority: 3, due_date: '{due_on_optional}'}
  name: new
- changed: helpdesk_ticket
  where: {id: '{ticket.id}'}
  values: {assigned_to_id: 300}
allow:
- added: helpdesk_followup
  where: {ticket_id: '{new.id}'}
- added: helpdesk_followup
  where: {ticket_id: '{ticket.id}'}
- {added: helpdesk_ticketchange}
