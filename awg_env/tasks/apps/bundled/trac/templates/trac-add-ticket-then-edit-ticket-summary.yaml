kind: chain
split: train
form: ' | summary, reporter=, description, type=, priority=, milestone | Create ticket + ticket | summary=, reporter=, description=, type=, priority=, milestone | Submit changes'
goals:
- Create a new ticket with Summary "{summary}", Description "{description}" and Version "{version}". Then for the ticket "{ticket.summary}", change Summary to "{summary_2}" and Component to "{component_2}".
- 'Add a ticket. Set Summary to "{summary}", Description to "{description}" and Version to "{version}". Then edit the ticket "{ticket.summary}": set Summary to "{summary_2}" and Component to "{component_2}".'
rows:
  ticket:
    table: ticket
    where:
      id: [1, 2]
values:
  summary: title
  description: sentence
  version: ['2.0', '1.0']
  summary_2: title
  component_2: [Cummings handover, Wilkerson briefing]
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
- {click: '*{ticket.summary}*', kind: link}
- {click: Modify, kind: link}
- {type: Summary, text: '{summary_2}'}
- {select: Component, text: '{component_2}'}
- {click: Submit changes, kind: button}
checks:
- added: ticket
  values: {type: defect, priority: major, reporter: anonymous, version: '{version}', status: new,
    summary: '{summary}', description: '{description}'}
  name: new
- changed: ticket
  where: {id: '{ticket.id}'}
  values: {component: '{component_2}', summary: '{summary_2}'}
allow:
- changed: ticket
  where: {id: '{ticket.id}'}
  columns: [severity]
- added: ticket_change
  where: {ticket: '{ticket.id}', author: anonymous, field: comment, newvalue: ''}
- added: ticket_change
  where: {ticket: '{ticket.id}'}
  unless: {author: anonymous, field: comment}
- added: ticket_change
  where: {ticket: '{new.id}', author: anonymous, field: comment, newvalue: ''}
- added: ticket_change
  where: {ticket: '{new.id}'}
  unless: {author: anonymous, field: comment}
