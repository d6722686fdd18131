kind: delete
split: test
form: option > Delete > Delete Option > Delete
goals:
- Delete the option "{option.name}".
- Remove the option "{option.name}".
- We no longer need the option "{option.name}". Please delete it.
rows:
  option:
    table: catalogue_option
    where:
      id: [1, 2, 3]
near: /dashboard/catalogue/option/
route:
- {click: Catalogue, kind: button}
- {click: Options, kind: link}
steps:
- {click: Actions, kind: button, beside: '{option.name}'}
- {click: Delete, kind: link}
- {click: Delete, kind: button}
checks:
- removed: catalogue_option
  where: {id: '{option.id}'}
