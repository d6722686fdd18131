kind: chain
split: train
form: ' | summary, reporter=, description, type=, priority=, milestone | Create ticket + ticket > Add Comment | your_email_or=, you_may_use | Submit changes'
goals:
- Create a new ticket with Summary "{summary}", Description "{description}" and Version "{version}". Then in the ticket "{summary}", add a comment (under "Add Comment"). Set the text to "{you_may_use_2}".
- Add a ticket. Set Summary to "{summary}", Description to "{description}" and Version to "{version}". Then create a new comment for the ticket "{summary}" (under "Add Comment") with the text "{you_may_use_2}".
values:
  summary: title
  description: sentence
  version: ['2.0', '1.0']
  you_may_use_2: sentence
near: /newticket
route:
- {click: New Ticket, kind: link}
steps:
- {type: Summary, text: '{summary}'}
- {type: 'Description: You may use WikiFormatting here.', text: '{description}'}
- {select: Version, text: '{version}'}
- {click: Create ticket, kind: button}
- {open: /}
- {click: Timeline, kind: link}
- {click: '*{summary}*', kind: link}
- {type: You may use WikiFormatting here., text: '{you_may_use_2}'}
- {click: Submit changes, kind: button}
checks:
- added: ticket
  values: {type: defect, priority: major, reporter: anonymous, version: '{version}', status: new,
    summary: '{summary}', description: '{description}'}
  name: new
- added: ticket_change
  values: {ticket: '{new.id}', author: anonymous, field: comment, newvalue: '{you_may_use_2}'}
  name: new_2
allow:
- changed: ticket
  where: {id: '{new.id}', summary: '{summary}'}
  columns: [severity]
- added: ticket_change
  where: {ticket: '{new.id}', author: anonymous, field: severity, oldvalue: null}
