kind: click
split: test
form: /?controller=UserStatusController&action=confirmDisable&user_id=* disable > Yes
goals:
- Use "Disable" on the user "{user.username}".
- For the user "{user.username}", choose "Disable".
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
- {click: Disable, kind: link}
- {click: 'Yes', kind: button}
checks:
- changed: users
  where: {id: '{user.id}'}
  values: {is_active: 0}
