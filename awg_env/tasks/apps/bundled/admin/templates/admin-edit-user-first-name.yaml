kind: edit
split: train
form: user | first_name=, last_name, password, confirm_password, full_dashboard_access, limited_dashboard_access= | Save
goals:
- 'Edit the user "{user.first_name}": set First name to "{first_name}", and choose "Full dashboard access".'
- For the user "{user.first_name}", change First name to "{first_name}", and choose "Full dashboard access".
- In the user "{user.first_name}", set First name to "{first_name}", and choose "Full dashboard access".
rows:
  user:
    table: auth_user
    where:
      id: [308, 309]
values:
  first_name: name
near: /dashboard/partners/5/users/{user.id}/update/
route:
- {click: Fulfilment, kind: button}
- {click: Partners, kind: link}
- {click: '{user.first_name}', kind: link}
steps:
- {type: First name, text: '{first_name}'}
- {click: Full dashboard access, kind: radio}
- {click: Save, kind: button}
checks:
- changed: auth_user
  where: {id: '{user.id}'}
  values: {first_name: '{first_name}', is_staff: 1}
allow:
- removed: auth_user_user_permissions
  where: {user_id: '{user.id}'}
