kind: edit
split: test
form: group > Groups | name=, require_two_factor | Save
goals:
- 'Edit the group "{group.lastname}": set Name to "{name}", and turn on "Require two factor authentication".'
- For the group "{group.lastname}", change Name to "{name}", and turn on "Require two factor authentication".
- In the group "{group.lastname}", set Name to "{name}", and turn on "Require two factor authentication".
rows:
  group:
    table: users
    where:
      id: [8, 9, 10]
values:
  name: title
near: /groups/{group.id}/edit
route:
- {click: Administration, kind: link}
- {click: Groups, kind: link}
- {click: '{group.lastname}', kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Require two factor authentication, kind: checkbox}
- {click: Save, kind: button}
checks:
- changed: users
  where: {id: '{group.id}'}
  values: {lastname: '{name}', twofa_required: 1}
