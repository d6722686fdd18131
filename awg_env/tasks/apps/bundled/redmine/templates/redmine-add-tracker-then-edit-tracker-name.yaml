kind: chain
split: train
form: ' | name, default_status=, issues_displayed_in=, assignee=, category=, target_version= | Create + tracker | name=, default_status=, issues_displayed_in=, assignee=, category=, target_version= | Save'
goals:
- Create a new tracker with Name "{name}". Then for the tracker "{tracker.name}", change Name to "{name_2}" and Default status to "{default_status_2}".
- 'Add a tracker. Set Name to "{name}". Then edit the tracker "{tracker.name}": set Name to "{name_2}" and Default status to "{default_status_2}".'
rows:
  tracker:
    table: trackers
    where:
      id: [4, 5, 6]
values:
  name: title
  name_2: title
  default_status_2: {Resolved: 3, In Progress: 2}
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
- {click: '{tracker.name}', kind: link}
- {type: Name, text: '{name_2}'}
- {select: Default status, text: '{default_status_2}'}
- {click: Save, kind: button}
checks:
- added: trackers
  values: {name: '{name}', is_in_roadmap: 1, fields_bits: 0, default_status_id: 1}
  name: new
- changed: trackers
  where: {id: '{tracker.id}'}
  values: {name: '{name_2}', default_status_id: '{default_status_2}'}
allow:
- added: workflows
  where: {tracker_id: '{new.id}'}
