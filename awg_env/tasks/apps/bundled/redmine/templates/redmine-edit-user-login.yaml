kind: edit
split: train
form: user | login=, first_name=, last_name=, email=, language=, administrator | Save
goals:
- 'Edit the user "{user.login}": set Login to "{login}".'
- For the user "{user.login}", change Login to "{login}".
- In the user "{user.login}", set Login to "{login}".
rows:
  user:
    table: users
    where:
      id: [5, 6, 7]
values:
  login: word
near: /users/{user.id}/edit
route:
- {click: Administration, kind: link}
- {click: Users, kind: link}
- {click: '{user.login}', kind: link}
steps:
- {type: Login, text: '{login}'}
- {click: Save, kind: button}
checks:
- changed: users
  where: {id: '{user.id}'}
  values: {login: '{login}'}
