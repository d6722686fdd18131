kind: edit
split: train
form: ticket > Add Comment | your_email_or=, you_may_use= | Submit changes
goals:
- For the ticket "{ticket.summary}", open "Add Comment", set Your email or username to "{your_email_or}", then save.
- In the ticket "{ticket.summary}", open "Add Comment" and set Your email or username to "{your_email_or}".
rows:
  ticket:
    table: ticket
    where:
      id: [1, 2]
values:
  your_email_or: email
near: /ticket/{ticket.id}?replyto=description&reply=%E2%86%B3+Reply
route:
- {click: Timeline, kind: link}
- {click: '*{ticket.summary}*', kind: link}
- {click: ↳ Reply, kind: button}
steps:
- {type: Your email or username, text: '{your_email_or}'}
- {click: Submit changes, kind: button}
checks:
- added: ticket_change
  values: {ticket: '{ticket.id}', author: '{your_email_or}', field: severity, newvalue: Herman launch}
  name: new
allow:
- changed: ticket
  where: {id: '{ticket.id}', summary: '{ticket.summary}'}
  columns: [severity]
- added: ticket_change
  where: {ticket: '{ticket.id}', author: '{your_email_or}', field: comment}
