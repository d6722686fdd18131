kind: create
split: train
form: ' | summary, reporter=, description, type=, priority=, milestone | Create ticket'
goals:
- Create a new ticket with Summary "{summary}", Description "{description}" and Version "{version}".
- Add a ticket. Set Summary to "{summary}", Description to "{description}" and Version to "{version}".
- 'I need a new ticket. Summary: "{summary}"; Description: "{description}"; Version: "{version}".'
values:
  summary: title
  description: sentence
  version: ['2.0', '1.0']
near: /newticket
route:
- {click: New Ticket, kind: link}
steps:
- {type: Summary, text: '{summary}'}
- {type: 'Description: You may use WikiFormatting here.', text: '{description}'}
- {select: Version, text: '{version}'}
- {click: Create ticket, kind: button}
checks:
- added: ticket
  values: {type: defect, priority: major, reporter: anonymous, version: '{version}', status: new,
    summary: '{summary}', description: '{description}'}
  name: new
allow:
- added: ticket_change
  where: {ticket: '{new.id}', author: anonymous, field: comment, newvalue: ''}
- added: ticket_change
  where: {ticket: '{new.id}'}
  unless: {author: anonymous, field: comment}
