kind: create
split: train
form: ticket > Add Comment | your_email_or=, you_may_use | Submit changes
goals:
- Create a new comment for the ticket "{ticket.summary}" (under "Add Comment") with the text "{you_may_use}".
- In the ticket "{ticket.summary}", add a comment (under "Add Comment"). Set the text to "{you_may_use}".
- 'I need a new comment in the ticket "{ticket.summary}" (under "Add Comment"). The text: "{you_may_use}".'
rows:
  ticket:
    table: ticket
    where:
      id: [1, 2]
values:
  you_may_use: sentence
near: /ticket/{ticket.id}
route:
- {click: Timeline, kind: link}
- {click: '*{ticket.summary}*', kind: link}
steps:
- {type: You may use WikiFormatting here., text: '{you_may_use}'}
- {click: Submit changes, kind: button}
checks:
- added: ticket_change
  values: {ticket: '{ticket.id}', author: anonymous, field: comment, newvalue: '{you_may_use}'}
  name: new
allow:
- changed: ticket
  where: {id: '{ticket.id}', summary: '{ticket.summary}'}
  columns: [severity]
- added: ticket_change
  where: {ticket: '{ticket.id}', author: anonymous, field: severity, oldvalue: null}
