kind: create
split: train
form: partner | first_name, last_name, email_address, password, confirm_password, full_dashboard_access | Save
goals:
- Create a new user for the partner "{partner.name}" with First name "{first_name}" and Email address "{email_address}". Fill in Password and Confirm password as you like, such as with "Quiet-harbour-4821".
- In the partner "{partner.name}", add a user. Set First name to "{first_name}" and Email address to "{email_address}". Fill in Password and Confirm password as you like, such as with "Quiet-harbour-4821".
- 'I need a new user in the partner "{partner.name}". First name: "{first_name}"; Email address: "{email_address}". Fill in Password and Confirm password as you like, such as with "Quiet-harbour-4821".'
rows:
  partner:
    table: partner_partner
    where:
      id: [5, 6, 7]
values:
  first_name: name
  email_address: email
near: /dashboard/partners/{partner.id}/users/add/
route:
- {click: Fulfilment, kind: button}
- {click: Partners, kind: link}
- {click: Actions, kind: button, beside: '{partner.name}'}
- {click: Link a new user, kind: link}
steps:
- {type: First name, text: '{first_name}'}
- {type: Email address, text: '{email_address}'}
- {type: Password, text: Quiet-harbour-4821}
- {type: Confirm password, text: Quiet-harbour-4821}
- {click: Save, kind: button}
checks:
- added: auth_user
  values: {is_superuser: 0, first_name: '{first_name}', email: '{email_address}', is_staff: 0, is_active: 1}
  name: new
- added: partner_partner_users
  values: {partner_id: '{partner.id}', user_id: '{new.id}'}
allow:
- added: auth_user_user_permissions
  where: {user_id: '{new.id}'}
- added: helpdesk_usersettings
  where: {user_id: '{new.id}'}
