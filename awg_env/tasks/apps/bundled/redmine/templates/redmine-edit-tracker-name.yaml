kind: edit
split: train
form: tracker | name=, default_status=, issues_displayed_in=, assignee=, category=, target_version= | Save
goals:
- 'Edit the tracker "{tracker.name}": set Name to "{name}" and Default status to "{default_status}".'
- For the tracker "{tracker.name}", change Name to "{name}" and Default status to "{default_status}".
- In the tracker "{tracker.name}", set Name to "{name}" and Default status to "{default_status}".
rows:
  tracker:
    table: trackers
    where:
      id: [4, 5, 6]
values:
  name: title
  default_status: {Resolved: 3, In Progress: 2}
near: /trackers/{tracker.id}/edit
route:
- {click: Administration, kind: link}
- {click: Trackers, kind: link}
- {click: '{tracker.name}', kind: link}
steps:
- {type: Name, text: '{name}'}
- {select: Default status, text: '{default_status}'}
- {click: Save, kind: button}
checks:
- changed: trackers
  where: {id: '{tracker.id}'}
  values: {name: '{name}', default_status_id: '{default_status}'}
