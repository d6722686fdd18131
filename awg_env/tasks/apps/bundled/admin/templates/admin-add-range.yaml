kind: create
split: test
form: ' | name, rich_text_area, is_public, includes_all_products | Save'
goals:
- Create a new range with Name "{name}" and the description "{rich_text_area}".
- Add a range. Set Name to "{name}" and the description to "{rich_text_area}".
- 'I need a new range. Name: "{name}"; the description: "{rich_text_area}".'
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
checks:
- added: offer_range
  values: {name: '{name}', description: '{rich_text_area}', is_public: 0, includes_all_products: 0}
  name: new
