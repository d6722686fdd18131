kind: delete
split: train
form: /roles/* delete
goals:
- Delete the role "{role.name}".
- Remove the role "{role.name}".
- We no longer need the role "{role.name}". Please delete it.
rows:
  role:
    table: roles
    where:
      id: [6, 7, 8]
near: /roles
route:
- {click: Administration, kind: link}
- {click: Roles and permissions, kind: link}
steps:
- {click: Delete, kind: link, beside: '{role.name}'}
checks:
- removed: roles
  where: {id: '{role.id}'}
allow:
- changed: roles
  columns: [position]
