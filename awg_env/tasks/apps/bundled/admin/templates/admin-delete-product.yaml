kind: delete
split: test
form: product > Delete > Delete product? > Delete
goals:
- Delete the product "{product.title}".
- Remove the product "{product.title}".
- We no longer need the product "{product.title}". Please delete it.
rows:
  product:
    table: catalogue_product
    where:
      id: [420, 419, 418, 417]
near: /dashboard/catalogue/
route:
- {click: Manage, kind: link, nth: 2}
steps:
- {click: Actions, kind: button, beside: '{product.title}'}
- {click: Delete, kind: link}
- {click: Delete, kind: button}
checks:
- removed: catalogue_product
  where: {id: '{product.id}'}
allow:
- removed: catalogue_productattributevalue
  where: {product_id: '{product.id}'}
- removed: catalogue_productcategory
  where: {product_id: '{product.id}'}
- removed: catalogue_productimage
  where: {product_id: '{product.id}'}
- removed: partner_stockrecord
  where: {product_id: '{product.id}'}
- removed: project_searchdocument
  where: {id: '{product.id}', object_id: '{product.id}'}
- changed: order_line
  where: {title: '{product.title}'}
  columns: [product_id, stockrecord_id]
- removed: reviews_productreview
  where: {product_id: '{product.id}'}
