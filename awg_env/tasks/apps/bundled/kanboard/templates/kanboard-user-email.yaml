kind: lookup
split: test
form: user | email | Email
goals:
- What is the "Email" of the user "{user.username}"?
- Look up the user "{user.username}", and tell me its "Email".
- For the user "{user.username}", what is given as "Email"?
rows:
  user:
    table: users
    where:
      id: [2, 3, 4]
near: /?controller=UserViewController&action=show&user_id={user.id}
route:
- {click: A, kind: link}
- {click: Users management, kind: link}
- {click: '{user.username}', kind: link}
steps:
- {read: Email}
answer: '{user.email}'
