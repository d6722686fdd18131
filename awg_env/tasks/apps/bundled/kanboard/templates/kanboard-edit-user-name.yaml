kind: edit
split: train
form: user | username=, name, email=, theme=, timezone=, language= | Save
goals:
- 'Edit the user "{user.username}": set Name to "{name}" and Application role to "{application_role}".'
- For the user "{user.username}", change Name to "{name}" and Application role to "{application_role}".
- In the user "{user.username}", set Name to "{name}" and Application role to "{application_role}".
rows:
  user:
    table: users
    where:
      id: [2, 3, 4]
values:
  name: title
  application_role: [Manager]
near: /?controller=UserModificationController&action=show&user_id={user.id}
route:
- {click: A, kind: link}
- {click: Users management, kind: link}
- {click: '{user.username}', kind: link}
- {click: Edit profile, kind: link}
steps:
- {type: Name, text: '{name}'}
- {select: Application role, text: '{application_role}'}
- {click: Save, kind: button}
checks:
- changed: users
  where: {id: '{user.id}'}
  values: {name: '{name}', role: app-manager}
allow:
- added: user_has_metadata
  where: {user_id: '{user.id}'}
