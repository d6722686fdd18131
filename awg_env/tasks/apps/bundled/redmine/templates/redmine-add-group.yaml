kind: create
split: train
form: Groups » New group | name, require_two_factor | Create
goals:
- Create a new group (under "Administration" > "Groups" > "Groups » New group") with Name "{name}".
- Add a group (under "Administration" > "Groups" > "Groups » New group"). Set Name to "{name}".
- 'I need a new group (under "Administration" > "Groups" > "Groups » New group"). Name: "{name}".'
values:
  name: title
near: /groups/new
route:
- {click: Administration, kind: link}
- {click: Groups, kind: link}
- {click: New group, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Create, kind: button}
checks:
- added: users
  values: {lastname: '{name}', admin: 0, status: 1, type: Group, must_change_passwd: 0, twofa_required: 0}
  name: new
