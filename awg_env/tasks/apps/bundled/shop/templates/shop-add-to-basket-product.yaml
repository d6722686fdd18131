kind: click
split: test
form: catalogue_product product > Add to basket button
goals:
- Use "Add to basket" on the product "{product.title}".
- For the product "{product.title}", choose "Add to basket".
rows:
  product:
    table: catalogue_product
    where:
      id: [1, 2, 3, 4]
steps:
- {click: Add to basket, kind: button, beside: '{product.title}'}
checks:
- added: basket_line
  values: {basket_id: 481, product_id: '{product.id}', quantity: 1, price_currency: GBP}
  name: new
