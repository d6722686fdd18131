kind: delete
split: test
form: wish list > Delete > Delete > Delete
goals:
- Delete the wish list "{wish_list.name}".
- Remove the wish list "{wish_list.name}".
- We no longer need the wish list "{wish_list.name}". Please delete it.
rows:
  wish_list:
    table: wishlists_wishlist
    where:
      id: [4, 5, 6]
near: /accounts/wishlists/
route:
- {click: Account, kind: link}
- {click: Wish Lists, kind: link}
steps:
- {click: dropdown-toggle, kind: button, beside: '{wish_list.name}'}
- {click: Delete, kind: link}
- {click: Delete, kind: button}
checks:
- removed: wishlists_wishlist
  where: {id: '{wish_list.id}'}
