kind: delete
split: train
form: /trackers/* delete
goals:
- Delete the tracker "{tracker.name}".
- Remove the tracker "{tracker.name}".
- We no longer need the tracker "{tracker.name}". Please delete it.
rows:
  tracker:
    table: trackers
    where:
      id: [4, 5, 6]
near: /trackers
route:
- {click: Administration, kind: link}
- {click: Trackers, kind: link}
steps:
- {click: Delete, kind: link, beside: '{tracker.name}'}
checks:
- removed: trackers
  where: {id: '{tracker.id}'}
allow:
- changed: trackers
  columns: [position]
- removed: workflows
  where: {tracker_id: '{tracker.id}'}
