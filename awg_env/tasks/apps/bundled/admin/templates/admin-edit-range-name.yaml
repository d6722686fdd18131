kind: edit
split: test
form: range | name=, rich_text_area, is_public, includes_all_products | Save
goals:
- 'Edit the range "{range.name}": set Name to "{name}", and turn on "Includes all products?".'
- For the range "{range.name}", change Name to "{name}", and turn on "Includes all products?".
- In the range "{range.name}", set Name to "{name}", and turn on "Includes all products?".
rows:
  range:
    table: offer_range
    where:
      id: [2, 3, 4]
values:
  name: title
near: /dashboard/ranges/{range.id}/
route:
- {click: Catalogue, kind: button}
- {click: Ranges, kind: link}
- {click: Actions, kind: button, beside: '{range.name}'}
- {click: Edit, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: 'Includes all products?', kind: checkbox}
- {click: Save, kind: button}
checks:
- changed: offer_range
  where: {id: '{range.id}'}
  values: {name: '{name}', includes_all_products: 1}
