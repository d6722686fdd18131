kind: edit
split: test
form: issue | title=, priority=, status=, superseder, nosy_list=, assigned_to | Submit Changes
goals:
- 'Edit the issue "{issue._title}": set Title to "{title}" and Assigned To to "{assigned_to}".'
- For the issue "{issue._title}", change Title to "{title}" and Assigned To to "{assigned_to}".
- In the issue "{issue._title}", set Title to "{title}" and Assigned To to "{assigned_to}".
rows:
  issue:
    table: _issue
    where:
      id: [1, 2, 3]
values:
  title: title
  assigned_to: {admin: 1, anonymous: 2}
near: /issue{issue.id}
route:
- {click: '{issue._title}', kind: link}
steps:
- {type: Title, text: '{title}'}
- {select: Assigned To, text: '{assigned_to}'}
- {click: Submit Changes, kind: button}
checks:
- changed: _issue
  where: {id: '{issue.id}'}
  values: {_assignedto: '{assigned_to}', _title: '{title}'}
allow:
- changed: _issue
  where: {id: '{issue.id}'}
  columns: [_activity]
- {added: __words}
- {removed: __words}
- added: issue__journal
  where: {nodeid: '{issue.id}'}
- {added: user__journal}
- added: issue_nosy
  where: {nodeid: '{issue.id}'}
