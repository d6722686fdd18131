kind: delete
split: train
form: /issue_statuses/* delete
goals:
- Delete the status "{status.name}".
- Remove the status "{status.name}".
- We no longer need the status "{status.name}". Please delete it.
rows:
  status:
    table: issue_statuses
    where:
      id: [7, 8, 9]
near: /issue_statuses
route:
- {click: Administration, kind: link}
- {click: Issue statuses, kind: link}
steps:
- {click: Delete, kind: link, beside: '{status.name}'}
checks:
- removed: issue_statuses
  where: {id: '{status.id}'}
allow:
- changed: issue_statuses
  columns: [position]
