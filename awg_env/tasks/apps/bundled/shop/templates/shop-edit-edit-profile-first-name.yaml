kind: edit
split: train
form: Edit Profile | first_name=, last_name=, email_address= | Save
goals:
- Under "Account" > "Edit profile", set First name to "{first_name}".
- Change First name to "{first_name}" under "Account" > "Edit profile".
- Please set First name to "{first_name}". You find that under "Account" > "Edit profile".
values:
  first_name: name
near: /accounts/profile/edit/
route:
- {click: Account, kind: link}
- {click: Edit profile, kind: link}
steps:
- {type: First name, text: '{first_name}'}
- {click: Save, kind: button}
checks:
- changed: auth_user
  where: {id: 1}
  values: {first_name: '{first_name}'}
