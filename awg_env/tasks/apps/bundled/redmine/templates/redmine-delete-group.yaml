kind: delete
split: test
form: /groups/* delete
goals:
- Delete the group "{group.lastname}".
- Remove the group "{group.lastname}".
- We no longer need the group "{group.lastname}". Please delete it.
rows:
  group:
    table: users
    where:
      id: [8, 9, 10]
near: /groups
route:
- {click: Administration, kind: link}
- {click: Groups, kind: link}
steps:
- {click: Delete, kind: link, beside: '{group.lastname}'}
checks:
- removed: users
  where: {id: '{group.id}'}
