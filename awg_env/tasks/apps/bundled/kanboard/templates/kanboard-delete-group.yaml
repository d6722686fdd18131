kind: delete
split: test
form: /?controller=GroupListController&action=confirm&group_id=* remove > Yes
goals:
- Delete the group "{group.name}".
- Remove the group "{group.name}".
- We no longer need the group "{group.name}". Please delete it.
rows:
  group:
    table: groups
    where:
      id: [1, 2, 3]
near: /?controller=GroupListController&action=index
route:
- {click: A, kind: link}
- {click: Groups management, kind: link}
steps:
- {click: '#*', kind: link, beside: '{group.name}'}
- {click: Remove, kind: link}
- {click: 'Yes', kind: button}
checks:
- removed: groups
  where: {id: '{group.id}'}
