kind: edit
split: train
form: ' | first_name=, last_name=, email=, current_time_zone=, admin_theme=, contrast= | Save'
goals:
- On the home page under "Account", set First Name to "{first_name}", Current time zone to "{current_time_zone}" and Density to "{density}".
- Change First Name to "{first_name}", Current time zone to "{current_time_zone}" and Density to "{density}" on the home page under "Account".
- Please set First Name to "{first_name}", Current time zone to "{current_time_zone}" and Density to "{density}". You find that on the home page under "Account".
values:
  first_name: name
  current_time_zone: ['Africa/Banjul: GMT (Greenwich Mean Time)']
  density: [Snug]
near: /admin/account/
route:
- {click: Account, kind: link}
steps:
- {type: First Name, text: '{first_name}'}
- {select: Current time zone, text: '{current_time_zone}'}
- {select: Density, text: '{density}'}
- {click: Save, kind: button}
checks:
- changed: wagtailusers_userprofile
  where: {id: 1}
  values: {density: '{density}', current_time_zone: Africa/Banjul}
- changed: auth_user
  where: {id: 200}
  values: {first_name: '{first_name}'}
allow:
- {added: wagtailcore_modellogentry}
