kind: create
split: train
form: ' | queue, summary_of_the, description_of_your, priority=, due_on_optional, submitter_e_mail= | Submit Ticket'
goals:
- Create a new ticket with Queue "{queue}", Summary of the problem "{summary_of_the}", Description of your issue "{description_of_your}" and Due on "{due_on_optional}".
- Add a ticket. Set Queue to "{queue}", Summary of the problem to "{summary_of_the}", Description of your issue to "{description_of_your}" and Due on to "{due_on_optional}".
- 'I need a new ticket. Queue: "{queue}"; Summary of the problem: "{summary_of_the}"; Description of your issue: "{description_of_your}"; Due on: "{due_on_optional}".'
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
checks:
- added: helpdesk_ticket
  values: {title: '{summary_of_the}', queue_id: '{queue}', submitter_email: sasha.wrenfield@example.com,
    status: 1, on_hold: 0, description: '{description_of_your}', priority: 3, due_date: '{due_on_optional}'}
  name: new
allow:
- added: helpdesk_followup
  where: {ticket_id: '{new.id}'}
- {added: helpdesk_ticketchange}
