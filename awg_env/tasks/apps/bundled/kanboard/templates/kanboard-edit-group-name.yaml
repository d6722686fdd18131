kind: edit
split: train
form: group > Edit group | name= | Save
goals:
- 'Edit the group "{group.name}": set Name to "{name}".'
- For the group "{group.name}", change Name to "{name}".
- In the group "{group.name}", set Name to "{name}".
rows:
  group:
    table: groups
    where:
      id: [1, 2, 3]
values:
  name: title
near: /?controller=GroupListController&action=index
route:
- {click: A, kind: link}
- {click: Groups management, kind: link}
steps:
- {click: '#*', kind: link, beside: '{group.name}'}
- {click: Edit, kind: link}
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
checks:
- changed: groups
  where: {id: '{group.id}'}
  values: {name: '{name}'}
