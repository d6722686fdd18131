kind: create
split: test
form: Issue statuses » New status | name, issue_closed | Create
goals:
- Create a new status with Name "{name}".
- Add a status. Set Name to "{name}".
- 'I need a new status. Name: "{name}".'
values:
  name: title
near: /issue_statuses/new
route:
- {click: Administration, kind: link}
- {click: Issue statuses, kind: link}
- {click: New status, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Create, kind: button}
checks:
- added: issue_statuses
  values: {name: '{name}', is_closed: 0}
  name: new
