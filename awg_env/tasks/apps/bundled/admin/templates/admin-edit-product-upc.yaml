kind: edit
split: test
form: product | title=, upc=, rich_text_area, is_public=, is_discountable= | Save and continue editing
goals:
- 'Edit the product "{product.title}": set UPC to "{upc}", and turn off "Is public".'
- For the product "{product.title}", change UPC to "{upc}", and turn off "Is public".
- In the product "{product.title}", set UPC to "{upc}", and turn off "Is public".
rows:
  product:
    table: catalogue_product
    where:
      id: [420, 419, 418, 417]
values:
  upc: number
near: /dashboard/catalogue/products/{product.id}/
route:
- {click: Manage, kind: link, nth: 2}
- {click: '{product.title}', kind: link}
steps:
- {type: UPC, text: '{upc}'}
- {click: Is public, kind: checkbox}
- {click: Save and continue editing, kind: button}
checks:
- changed: catalogue_product
  where: {id: '{product.id}'}
  values: {upc: '{upc}', is_public: 0}
allow:
- added: project_searchdocument
  where: {object_id: '{product.id}'}
- removed: project_searchdocument
  where: {id: '{product.id}', object_id: '{product.id}'}
