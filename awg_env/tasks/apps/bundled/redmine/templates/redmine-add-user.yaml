kind: create
split: test
form: ' | login, first_name, last_name, email, language=, administrator | Create'
goals:
- Create a new user with Login "{login}", First name "{first_name}", Last name "{last_name}" and Email "{email}". Fill in Password and Confirmation as you like, such as with "Quiet-harbour-4821".
- Add a user. Set Login to "{login}", First name to "{first_name}", Last name to "{last_name}" and Email to "{email}". Fill in Password and Confirmation as you like, such as with "Quiet-harbour-4821".
- 'I need a new user. Login: "{login}"; First name: "{first_name}"; Last name: "{last_name}"; Email: "{email}". Fill in Password and Confirmation as you like, such as with "Quiet-harbour-4821".'
values:
  login: word
  first_name: name
  last_name: name
  email: email
near: /users/new
route:
- {click: Administration, kind: link}
- {click: Users, kind: link}
- {click: New user, kind: link}
steps:
- {type: Login, text: '{login}'}
- {type: First name, text: '{first_name}'}
- {type: Last name, text: '{last_name}'}
- {type: Email, text: '{email}'}
- {type: Password, text: Quiet-harbour-4821}
- {type: Confirmation, text: Quiet-harbour-4821}
- {click: Create, kind: button}
checks:
- added: users
  values: {login: '{login}', firstname: '{first_name}', lastname: '{last_name}', admin: 0, status: 1,
    language: en, type: User, mail_notification: only_my_events, must_change_passwd: 0, twofa_required: 0}
  name: new
- added: email_addresses
  values: {address: '{email}', is_default: 1, notify: 1, user_id: '{new.id}'}
allow:
- added: user_preferences
  where: {user_id: '{new.id}'}
