kind: create
split: train
form: kbitem | queue, summary_of_the, description_of_your, priority=, due_on_optional, submitter_e_mail= | Submit Ticket
goals:
- Create a new ticket for the kbitem "{kbitem.title}" in the kbcategory "{kbcategory.name}" with Summary of the problem "{summary_of_the}", Description of your issue "{description_of_your}" and Due on "{due_on_optional}". Fill in Queue as you like.
- In the kbitem "{kbitem.title}" in the kbcategory "{kbcategory.name}", add a ticket. Set Summary of the problem to "{summary_of_the}", Description of your issue to "{description_of_your}" and Due on to "{due_on_optional}". Fill in Queue as you like.
- 'I need a new ticket in the kbitem "{kbitem.title}" in the kbcategory "{kbcategory.name}". Summary of the problem: "{summary_of_the}"; Description of your issue: "{description_of_your}"; Due on: "{due_on_optional}". Fill in Queue as you like.'
rows:
  kbcategory:
    table: helpdesk_kbcategory
    where: {id: 2}
  kbitem:
    table: helpdesk_kbitem
    where:
      id: [3, 4]
values:
  summary_of_the: title
  description_of_your: sentence
  due_on_optional: date
near: /tickets/submit/?kbitem={kbitem.id}&
route:
- {click: Knowledge Base, kind: link}
- {click: View articles, kind: link, beside: '{kbcategory.name}'}
- {click: '{kbitem.title}', kind: button}
- {click: Create New Ticket, kind: link}
steps:
- {select: Queue, text: Products}
- {type: Summary of the problem, text: '{summary_of_the}'}
- {type: Description of your issue, text: '{description_of_your}'}
- {type: Due on (Optional), text: '{due_on_optional}'}
- {click: Submit Ticket, kind: button}
checks:
- added: helpdesk_ticket
  values: {title: '{summary_of_the}', submitter_email: sasha.wrenfield@example.com, status: 1, on_hold: 0,
    description: '{description_of_your}', priority: 3, due_date: '{due_on_optional}', kbitem_id: '{kbitem.id}'}
  name: new
allow:
- added: helpdesk_followup
  where: {ticket_id: '{new.id}'}
- {added: helpdesk_ticketchange}
