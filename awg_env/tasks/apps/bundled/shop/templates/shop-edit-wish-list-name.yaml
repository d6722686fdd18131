kind: edit
split: train
form: wish list | name=, visibility= | Save
goals:
- For the wish list "{wish_list.name}", open "Wish list settings", set Name to "{name}" and Visibility to "{visibility}", then save.
- In the wish list "{wish_list.name}", open "Wish list settings" and set Name to "{name}" and Visibility to "{visibility}".
rows:
  wish_list:
    table: wishlists_wishlist
    where:
      id: [4, 5, 6]
values:
  name: title
  visibility: [Public - Everybody can see the wish list]
near: /accounts/wishlists/{wish_list.key}/update/
route:
- {click: Account, kind: link}
- {click: Wish Lists, kind: link}
- {click: dropdown-toggle, kind: button, beside: '{wish_list.name}'}
- {click: Wish list settings, kind: link}
steps:
- {type: Name, text: '{name}'}
- {select: Visibility, text: '{visibility}'}
- {click: Save, kind: button}
checks:
- changed: wishlists_wishlist
  where: {id: '{wish_list.id}'}
  values: {name: '{name}', visibility: Public}
