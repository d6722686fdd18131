kind: lookup
split: train
form: product | product_class_id | Product type
goals:
- What is the "Product type" of the product "{product.title}"?
- Look up the product "{product.title}", and tell me its "Product type".
- For the product "{product.title}", what is given as "Product type"?
rows:
  product:
    table: catalogue_product
    where:
      id: [420, 418, 417]
  answer:
    table: catalogue_productclass
    where: {id: '{product.product_class_id}'}
near: /dashboard/catalogue/
route:
- {click: Manage, kind: link, nth: 2}
steps:
- {read: Product type, beside: '{product.title}'}
answer: '{answer.name}'
