kind: chain
split: train
form: ' | name, default_status=, issues_displayed_in=, assignee=, category=, target_version= | Create + /trackers/* delete'
goals:
- Create a new tracker with Name "{name}". Then remove the tracker "{tracker.name}".
- Add a tracker. Set Name to "{name}". Then delete the tracker "{tracker.name}".
rows:
  tracker:
    table: trackers
    where:
      id: [4, 5, 6]
values:
  name: title
near: /trackers/new
route:
- {click: Administration, kind: link}
- {click: Trackers, kind: link}
- {click: New tracker, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Create, kind: button}
- {open: /}
- {click: Administration, kind: link}
- {click: Trackers, kind: link}
- {click: Delete, kind: link, beside: '{tracker.name}'}
checks:
- added: trackers
  values: {name: '{name}', is_in_roadmap: 1, fields_bits: 0, default_status_id: 1}
  name: new
- removed: trackers
  where: {id: '{tracker.id}'}
allow:
- added: workflows
  where: {tracker_id: '{new.id}'}
- changed: trackers
  columns: [position]
- removed: workflows
  where: {tracker_id: '{tracker.id}'}
