kind: create
split: train
form: Attribute Option Group details | name | Save
goals:
- Create a new attribute option group with Name "{name}".
- Add an attribute option group. Set Name to "{name}".
- 'I need a new attribute option group. Name: "{name}".'
values:
  name: title
near: /dashboard/catalogue/attribute-option-group/create/
route:
- {click: Catalogue, kind: button}
- {click: Attribute Option Groups, kind: link}
- {click: Create new Attribute Option Group, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
checks:
- added: catalogue_attributeoptiongroup
  values: {name: '{name}'}
  name: new
