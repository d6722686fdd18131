kind: chain
split: train
form: Create new partner | name | Save + partner | first_name, last_name, email_address, password, confirm_password, full_dashboard_access | Save
goals:
- Create a new partner with Name "{name}". Then in the partner "{name}", add a user. Set First name to "{first_name_2}" and Email address to "{email_address_2}". Fill in Password and Confirm password as you like, such as with "Quiet-harbour-4821".
- Add a partner. Set Name to "{name}". Then create a new user for the partner "{name}" with First name "{first_name_2}" and Email address "{email_address_2}". Fill in Password and Confirm password as you like, such as with "Quiet-harbour-4821".
values:
  name: title
  first_name_2: name
  email_address_2: email
near: /dashboard/partners/create/
route:
- {click: Fulfilment, kind: button}
- {click: Partners, kind: link}
- {click: Create new partner, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
- {open: /dashboard/}
- {click: Fulfilment, kind: button}
- {click: Partners, kind: link}
- {click: Actions, kind: button, beside: '{name}'}
- {click: Link a new user, kind: link}
- {type: First name, text: '{first_name_2}'}
- {type: Email address, text: '{email_address_2}'}
- {type: Password, text: Quiet-harbour-4821}
- {type: Confirm password, text: Quiet-harbour-4821}
- {click: Save, kind: button}
checks:
- added: partner_partner
  values: {name: '{name}'}
  name: new
- added: auth_user
  values: {is_superuser: 0, first_name: '{first_name_2}', email: '{email_address_2}', is_staff: 0,
    is_active: 1}
  name: new_2
- added: partner_partner_users
  values: {partner_id: '{new.id}', user_id: '{new_2.id}'}
allow:
- added: auth_user_user_permissions
  where: {user_id: '{new_2.id}'}
- added: helpdesk_usersettings
  where: {user_id: '{new_2.id}'}
