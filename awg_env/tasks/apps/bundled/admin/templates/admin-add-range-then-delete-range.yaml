kind: chain
split: test
form: ' | name, rich_text_area, is_public, includes_all_products | Save + range > Delete > Delete'
goals:
- Create a new range with Name "{name}" and the description "{rich_text_area}". Then remove the range "{range.name}".
- Add a range. Set Name to "{name}" and the description to "{rich_text_area}". Then delete the range "{range.name}".
rows:
  range:
    table: offer_range
    where:
      id: [2, 3, 4]
values:
  name: title
  rich_text_area: sentence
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
- {click: Delete, kind: link}
- {click: Delete, kind: button}
checks:
- added: offer_range
  values: {name: '{name}', description: '{rich_text_area}', is_public: 0, includes_all_products: 0}
  name: new
- removed: offer_range
  where: {id: '{range.id}'}
