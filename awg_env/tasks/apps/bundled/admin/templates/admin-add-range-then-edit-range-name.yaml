kind: chain
split: test
form: ' | name, rich_text_area, is_public, includes_all_products | Save + range | name=, rich_text_area, is_public, includes_all_products | Save'
goals:
- Create a new range with Name "{name}" and the description "{rich_text_area}". Then for the range "{range.name}", change Name to "{name_2}", and turn on "Includes all products?".
- 'Add a range. Set Name to "{name}" and the description to "{rich_text_area}". Then edit the range "{range.name}": set Name to "{name_2}", and turn on "Includes all products?".'
rows:
  range:
    table: offer_range
    where:
      id: [2, 3, 4]
values:
  name: title
  rich_text_area: sentence
  name_2: title
near: /dashboard/ranges/create/
route:
- {click: Catalogue, kind: button}
- {click: Ranges, kind: link}
- {click: Create new range, kind: link}
steps:
- {type: Name, text: '{name}'}
- {type: Rich Text Area, text: '{rich_text_area}'}
- {click: Save, kind: button}
- {open: /dashboard/}
- {click: Catalogue, kind: button}
- {click: Ranges, kind: link}
- {click: Actions, kind: button, beside: '{range.name}'}
- {click: Edit, kind: link}
- {type: Name, text: '{name_2}'}
- {click: 'Includes all products?', kind: checkbox}
- {click: Save, kind: button}
checks:
- added: offer_range
  values: {name: '{name}', description: '{rich_text_area}', is_public: 0, includes_all_products: 0}
  name: new
- changed: offer_range
  where: {id: '{range.id}'}
  values: {name: '{name_2}', includes_all_products: 1}
