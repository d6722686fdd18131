kind: lookup
split: train
form: user | firstname | First name
goals:
- What is the "First name" of the user "{user.lastname}"?
- Look up the user "{user.lastname}", and tell me its "First name".
- For the user "{user.lastname}", what is given as "First name"?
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
- {read: First name, beside: '{user.lastname}'}
answer: '{user.firstname}'
