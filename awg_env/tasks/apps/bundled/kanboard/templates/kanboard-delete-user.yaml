kind: delete
split: train
form: /?controller=UserStatusController&action=confirmRemove&user_id=* remove > Yes
goals:
- Delete the user "{user.username}".
- Remove the user "{user.username}".
- We no longer need the user "{user.username}". Please delete it.
rows:
  user:
    table: users
    where:
      id: [2, 3, 4]
near: /?controller=UserListController&action=show
route:
- {click: A, kind: link}
- {click: Users management, kind: link}
steps:
- {click: '#*', kind: link, beside: '{user.username}'}
- {click: Remove, kind: link}
- {click: 'Yes', kind: button}
checks:
- removed: users
  where: {id: '{user.id}'}
