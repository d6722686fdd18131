kind: chain
split: train
form: user > Authentication Parameters | remote_user, disallow_login_form | Save + user | username=, name, email=, theme=, timezone=, language= | Save
goals:
- 'Edit the user "{user.username}": turn on "Disallow login form". Then for the user "{user.username}", change Name to "{name_2}" and Application role to "{application_role_2}".'
- 'For the user "{user.username}", turn on "Disallow login form". Then edit the user "{user.username}": set Name to "{name_2}" and Application role to "{application_role_2}".'
rows:
  user:
    table: users
    where:
      id: [2, 3, 4]
values:
  name_2: title
  application_role_2: [Manager]
near: /?controller=UserCredentialController&action=changeAuthentication&user_id={user.id}
route:
- {click: A, kind: link}
- {click: Users management, kind: link}
- {click: '{user.username}', kind: link}
- {click: Edit Authentication, kind: link}
steps:
- {click: Disallow login form, kind: checkbox}
- {click: Save, kind: button}
- {open: /}
- {click: A, kind: link}
- {click: Users management, kind: link}
- {click: '{user.username}', kind: link}
- {click: Edit profile, kind: link}
- {type: Name, text: '{name_2}'}
- {select: Application role, text: '{application_role_2}'}
- {click: Save, kind: button}
checks:
- changed: users
  where: {id: '{user.id}'}
  values: {disable_login_form: 1}
- changed: users
  where: {id: '{user.id}'}
  values: {name: '{name_2}', role: app-manager}
allow:
- added: user_has_metadata
  where: {user_id: '{user.id}'}
