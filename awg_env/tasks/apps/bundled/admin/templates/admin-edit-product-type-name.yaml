kind: edit
split: test
form: product type > Product Class details | name=, requires_shipping=, track_stock_levels= | Save
goals:
- 'Edit the product type "{product_type.name}": set Name to "{name}", and turn off "Track stock levels?".'
- For the product type "{product_type.name}", change Name to "{name}", and turn off "Track stock levels?".
- In the product type "{product_type.name}", set Name to "{name}", and turn off "Track stock levels?".
rows:
  product_type:
    table: catalogue_productclass
    where:
      id: [5, 6, 7]
values:
  name: title
near: /dashboard/catalogue/product-type/{product_type.id}/update/
route:
- {click: Catalogue, kind: button}
- {click: Product Types, kind: link}
- {click: Actions, kind: button, beside: '{product_type.name}'}
- {click: Edit product type, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: 'Track stock levels?', kind: checkbox}
- {click: Save, kind: button}
checks:
- changed: catalogue_productclass
  where: {id: '{product_type.id}'}
  values: {name: '{name}', track_stock: 0}
