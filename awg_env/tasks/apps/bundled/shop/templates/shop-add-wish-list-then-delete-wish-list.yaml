kind: chain
split: test
form: Create a new wish list | name=, visibility= | Save + wish list > Delete > Delete > Delete
goals:
- Create a new wish list (under "Account" > "Wish Lists") with Name "{name}". Then remove the wish list "{wish_list.name}".
- Add a wish list (under "Account" > "Wish Lists"). Set Name to "{name}". Then delete the wish list "{wish_list.name}".
rows:
  wish_list:
    table: wishlists_wishlist
    where:
      id: [4, 5, 6]
values:
  name: title
near: /accounts/wishlists/create/
route:
- {click: Account, kind: link}
- {click: Wish Lists, kind: link}
- {click: Create a new wish list, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
- {open: /catalogue/}
- {click: Account, kind: link}
- {click: Wish Lists, kind: link}
- {click: dropdown-toggle, kind: button, beside: '{wish_list.name}'}
- {click: Delete, kind: link}
- {click: Delete, kind: button}
checks:
- added: wishlists_wishlist
  values: {owner_id: 1, name: '{name}'}
  name: new
- removed: wishlists_wishlist
  where: {id: '{wish_list.id}'}
