kind: lookup
split: train
form: user | login | Login
goals:
- What is the "Login" of the user "{user.lastname}"?
- Look up the user "{user.lastname}", and tell me its "Login".
- For the user "{user.lastname}", what is given as "Login"?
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
- {read: Login, beside: '{user.lastname}'}
answer: '{user.login}'
