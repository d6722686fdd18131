kind: create
split: train
form: ' | name, default_status=, issues_displayed_in=, assignee=, category=, target_version= | Create'
goals:
- Create a new tracker with Name "{name}".
- Add a tracker. Set Name to "{name}".
- 'I need a new tracker. Name: "{name}".'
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
checks:
- added: trackers
  values: {name: '{name}', is_in_roadmap: 1, fields_bits: 0, default_status_id: 1}
  name: new
allow:
- added: workflows
  where: {tracker_id: '{new.id}'}
