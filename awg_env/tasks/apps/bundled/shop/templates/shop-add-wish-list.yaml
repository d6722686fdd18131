kind: create
split: test
form: Create a new wish list | name=, visibility= | Save
goals:
- Create a new wish list (under "Account" > "Wish Lists") with Name "{name}".
- Add a wish list (under "Account" > "Wish Lists"). Set Name to "{name}".
- 'I need a new wish list (under "Account" > "Wish Lists"). Name: "{name}".'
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
checks:
- added: wishlists_wishlist
  values: {owner_id: 1, name: '{name}'}
  name: new
