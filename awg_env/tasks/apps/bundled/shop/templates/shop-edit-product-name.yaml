kind: edit
split: train
form: product > Create a new wish list | name=, visibility= | Save
goals:
- For the product "{product.title}", open "Add to wish list" > "Create a new wishlist", set Name to "{name}" and Visibility to "{visibility}", then save.
- In the product "{product.title}", open "Add to wish list" > "Create a new wishlist" and set Name to "{name}" and Visibility to "{visibility}".
rows:
  product:
    table: catalogue_product
    where:
      id: [1, 2, 3, 4]
values:
  name: title
  visibility: [Shared - Only the owner and people with access to the obfuscated link can see the wish
      list]
near: /accounts/wishlists/create/with-product/{product.id}/
route:
- {click: '{product.title}', kind: link}
- {click: Add to wish list, kind: link}
- {click: Create a new wishlist, kind: link}
steps:
- {type: Name, text: '{name}'}
- {select: Visibility, text: '{visibility}'}
- {click: Save, kind: button}
checks:
- added: wishlists_wishlist
  values: {owner_id: 1, name: '{name}', visibility: Shared}
  name: new
- added: wishlists_line
  values: {wishlist_id: '{new.id}', product_id: '{product.id}', quantity: 1, title: '{product.title}'}
