kind: delete
split: train
form: category > Delete > Delete category > Delete
goals:
- Delete the category "{category.name}".
- Remove the category "{category.name}".
- We no longer need the category "{category.name}". Please delete it.
rows:
  category:
    table: catalogue_category
    where:
      id: [19, 20, 21]
near: /dashboard/catalogue/categories/
route:
- {click: Catalogue, kind: button}
- {click: Categories, kind: link}
steps:
- {click: Actions, kind: button, beside: '{category.name}'}
- {click: Delete, kind: link}
- {click: Delete, kind: button}
checks:
- removed: catalogue_category
  where: {id: '{category.id}'}
