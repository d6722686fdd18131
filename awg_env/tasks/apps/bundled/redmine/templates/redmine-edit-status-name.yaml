kind: edit
split: train
form: status > Issue statuses | name=, issue_closed | Save
goals:
- 'Edit the status "{status.name}": set Name to "{name}", and turn on "Issue closed".'
- For the status "{status.name}", change Name to "{name}", and turn on "Issue closed".
- In the status "{status.name}", set Name to "{name}", and turn on "Issue closed".
rows:
  status:
    table: issue_statuses
    where:
      id: [7, 8, 9]
values:
  name: title
near: /issue_statuses/{status.id}/edit
route:
- {click: Administration, kind: link}
- {click: Issue statuses, kind: link}
- {click: '{status.name}', kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Issue closed, kind: checkbox}
- {click: Save, kind: button}
checks:
- changed: issue_statuses
  where: {id: '{status.id}'}
  values: {name: '{name}', is_closed: 1}
