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
      id: [1, 2, 3, 4]
steps:
- {click: '{product.title}', kind: link}
- {read: UPC}
answer: '{product.upc}'
