kind: lookup
split: train
form: product | upc | UPC
goals:
- What is the "UPC" of the product "{product.title}"?
- Look up the product "{product.title}", and tell me its "UPC".
- For the product "{product.title}", what is given as "UPC"?
rows:
  product:
    table: catalogue_product
    where:
      id: [420, 419, 418, 417]
near: /dashboard/catalogue/
route:
- {click: Manage, kind: link, nth: 2}
steps:
- {read: UPC, beside: '{product.title}'}
answer: '{product.upc}'
