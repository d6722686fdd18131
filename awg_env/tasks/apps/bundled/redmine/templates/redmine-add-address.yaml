kind: create
split: test
form: Atom access key | add_email_address | Add
goals:
- Create a new address (under "My account" > "Emails") with email address "{add_email_address}".
- Add an address (under "My account" > "Emails"). Set email address to "{add_email_address}".
- 'I need a new address (under "My account" > "Emails"). Email address: "{add_email_address}".'
values:
  add_email_address: email
near: /my/account
route:
- {click: My account, kind: link}
steps:
- {click: Emails, kind: link}
- {type: Add email address, text: '{add_email_address}'}
- {click: Add, kind: button}
checks:
- added: email_addresses
  values: {user_id: 1, address: '{add_email_address}', is_default: 0, notify: 1}
  name: new
