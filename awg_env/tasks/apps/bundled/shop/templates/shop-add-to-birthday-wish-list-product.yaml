kind: click
split: train
form: /accounts/wishlists/bday*/add/*/
goals:
- Use "Add to 'Birthday' wish list" on the product "{product.title}" (under "Add to wish list").
- For the product "{product.title}" (under "Add to wish list"), choose "Add to 'Birthday' wish list".
rows:
  product:
    table: catalogue_product
    where:
      id: [1, 2, 3, 4]
steps:
- {click: '{product.title}', kind: link}
- {click: Add to wish list, kind: link}
- {click: Add to 'Birthday' wish list, kind: link}
checks:
- added: wishlists_line
  values: {wishlist_id: 1, product_id: '{product.id}', quantity: 1, title: '{product.title}'}
  name: new
