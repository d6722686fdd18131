kind: create
split: train
form: ' | username, name, email, remote_user, password, confirmation | Save'
goals:
- Create a new user with Username "{username}" and Email "{email}". Fill in Password and Confirmation as you like, such as with "Quiet-harbour-4821".
- Add a user. Set Username to "{username}" and Email to "{email}". Fill in Password and Confirmation as you like, such as with "Quiet-harbour-4821".
- 'I need a new user. Username: "{username}"; Email: "{email}". Fill in Password and Confirmation as you like, such as with "Quiet-harbour-4821".'
values:
  username: word
  email: email
near: /?controller=UserListController&action=show
route:
- {click: A, kind: link}
- {click: Users management, kind: link}
steps:
- {click: New user, kind: link}
- {type: Username, text: '{username}'}
- {type: Email, text: '{email}'}
- {type: Password, text: Quiet-harbour-4821}
- {type: Confirmation, text: Quiet-harbour-4821}
- {click: Save, kind: button}
checks:
- added: users
  values: {username: '{username}', is_admin: 0, is_ldap_user: 0, email: '{email}', notifications_enabled: 0,
    disable_login_form: 0, twofactor_activated: 0, notifications_filter: 4, lock_expiration_date: 0,
    is_project_admin: 0, role: app-user, is_active: 1, theme: light}
  name: new
allow:
- added: user_has_metadata
  where: {user_id: '{new.id}'}
