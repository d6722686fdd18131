kind: edit
split: train
form: ticket | summary=, reporter=, description=, type=, priority=, milestone | Submit changes
goals:
- 'Edit the ticket "{ticket.summary}": set Summary to "{summary}" and Component to "{component}".'
- For the ticket "{ticket.summary}", change Summary to "{summary}" and Component to "{component}".
- In the ticket "{ticket.summary}", set Summary to "{summary}" and Component to "{component}".
rows:
  ticket:
    table: ticket
    where:
      id: [1, 2]
values:
  summary: title
  component: [Cummings handover, Wilkerson briefing]
near: /ticket/{ticket.id}
route:
- {click: Timeline, kind: link}
- {click: '*{ticket.summary}*', kind: link}
steps:
- {click: Modify, kind: link}
- {type: Summary, text: '{summary}'}
- {select: Component, text: '{component}'}
- {click: Submit changes, kind: button}
checks:
- changed: ticket
  where: {id: '{ticket.id}'}
  values: {component: '{component}', summary: '{summary}'}
allow:
- changed: ticket
  where: {id: '{ticket.id}'}
  columns: [severity]
- added: ticket_change
  where: {ticket: '{ticket.id}', author: anonymous, field: comment, newvalue: ''}
- added: ticket_change
  where: {ticket: '{ticket.id}'}
  unless: {author: anonymous, field: comment}
