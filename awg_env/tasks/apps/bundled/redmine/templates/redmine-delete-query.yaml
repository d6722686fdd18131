kind: delete
split: test
form: /queries/* delete custom query
goals:
- Delete the query "{query.name}".
- Remove the query "{query.name}".
- We no longer need the query "{query.name}". Please delete it.
rows:
  query:
    table: queries
    where:
      id: [6, 5]
near: /projects?query_id={query.id}
route:
- {click: Projects, kind: link}
- {click: '{query.name}', kind: link}
steps:
- {click: Delete custom query, kind: link}
checks:
- removed: queries
  where: {id: '{query.id}'}
