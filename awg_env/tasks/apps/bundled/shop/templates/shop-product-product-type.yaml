kind: lookup
split: train
form: product | product_class_id | Product Type
goals:
- What is the "Product Type" of the product "{product.title}"?
- Look up the product "{product.title}", and tell me its "Product Type".
- For the product "{product.title}", what is given as "Product Type"?
rows:
  product:
    table: catalogue_product
    where:
      id: [1, 2, 3, 4]
  answer:
    table: catalogue_productclass
    where: {id: '{product.product_class_id}'}
steps:
- {click: '{product.title}', kind: link}
- {read: Product Type}
answer: '{answer.name}'
