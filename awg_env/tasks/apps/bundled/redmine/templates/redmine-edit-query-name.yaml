kind: edit
split: test
form: query | name=, to_me_only, to_any_users=, board=, list, status= | Save
goals:
- 'Edit the query "{query.name}": set Name to "{name}".'
- For the query "{query.name}", change Name to "{name}".
- In the query "{query.name}", set Name to "{name}".
rows:
  query:
    table: queries
    where:
      id: [6, 5]
values:
  name: title
near: /queries/{query.id}/edit
route:
- {click: Projects, kind: link}
- {click: '{query.name}', kind: link}
- {click: Edit custom query, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
checks:
- changed: queries
  where: {id: '{query.id}'}
  values: {name: '{name}'}
allow:
- changed: queries
  where: {id: '{query.id}'}
  columns: [filters, options]
