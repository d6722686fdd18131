kind: lookup
split: train
form: user | _roles | Roles
goals:
- What is the "Roles" of the user "{user._username}"?
- Look up the user "{user._username}", and tell me its "Roles".
- For the user "{user._username}", what is given as "Roles"?
rows:
  user:
    table: _user
    where:
      id: [1, 2]
near: /user{user.id}
route:
- {click: User List, kind: link}
- {click: '{user._username}', kind: link}
steps:
- {read: Roles}
answer: '{user._roles}'
