kind: delete
split: test
form: range > Delete > Delete
goals:
- Delete the range "{range.name}".
- Remove the range "{range.name}".
- We no longer need the range "{range.name}". Please delete it.
rows:
  range:
    table: offer_range
    where:
      id: [2, 3, 4]
near: /dashboard/ranges/
route:
- {click: Catalogue, kind: button}
- {click: Ranges, kind: link}
steps:
- {click: Actions, kind: button, beside: '{range.name}'}
- {click: Delete, kind: link}
- {click: Delete, kind: button}
checks:
- removed: offer_range
  where: {id: '{range.id}'}
