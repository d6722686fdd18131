kind: delete
split: test
form: /enumerations/* delete
goals:
- Delete the value "{value.name}" (under "Enumerations").
- Remove the value "{value.name}" (under "Enumerations").
- We no longer need the value "{value.name}" (under "Enumerations"). Please delete it.
rows:
  value:
    table: enumerations
    where:
      id: [10, 11, 13]
near: /enumerations
route:
- {click: Administration, kind: link}
- {click: Enumerations, kind: link}
steps:
- {click: Delete, kind: link, beside: '{value.name}'}
checks:
- removed: enumerations
  where: {id: '{value.id}'}
allow:
- changed: enumerations
  columns: [position, position_name]
