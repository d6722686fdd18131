kind: edit
split: train
form: user > Authentication Parameters | remote_user, disallow_login_form | Save
goals:
- 'Edit the user "{user.username}": turn on "Disallow login form".'
- For the user "{user.username}", turn on "Disallow login form".
- In the user "{user.username}", turn on "Disallow login form".
rows:
  user:
    table: users
    where:
      id: [2, 3, 4]
near: /?controller=UserCredentialController&action=changeAuthentication&user_id={user.id}
route:
- {click: A, kind: link}
- {click: Users management, kind: link}
- {click: '{user.username}', kind: link}
- {click: Edit Authentication, kind: link}
steps:
- {click: Disallow login form, kind: checkbox}
- {click: Save, kind: button}
checks:
- changed: users
  where: {id: '{user.id}'}
  values: {disable_login_form: 1}
