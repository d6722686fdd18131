kind: click
split: train
form: /users/*?user[status]=* lock
goals:
- Use "Lock" on the user "{user.lastname}".
- For the user "{user.lastname}", choose "Lock".
rows:
  user:
    table: users
    where:
      id: [5, 6, 7]
near: /users
route:
- {click: Administration, kind: link}
- {click: Users, kind: link}
steps:
- {click: Lock, kind: link, beside: '{user.lastname}'}
checks:
- changed: users
  where: {id: '{user.id}'}
  values: {status: 3}
