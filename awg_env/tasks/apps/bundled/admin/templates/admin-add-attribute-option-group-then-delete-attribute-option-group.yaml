kind: chain
split: train
form: Attribute Option Group details | name | Save + attribute option group > Delete > Delete Attribute Option Group > Delete
goals:
- Create a new attribute option group with Name "{name}". Then remove the attribute option group "{attribute_option_group.name}".
- Add an attribute option group. Set Name to "{name}". Then delete the attribute option group "{attribute_option_group.name}".
rows:
  attribute_option_group:
    table: catalogue_attributeoptiongroup
    where:
      id: [1, 2, 3]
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
- {open: /dashboard/}
- {click: Catalogue, kind: button}
- {click: Attribute Option Groups, kind: link}
- {click: Actions, kind: button, beside: '{attribute_option_group.name}'}
- {click: Delete, kind: link}
- {click: Delete, kind: button}
checks:
- added: catalogue_attributeoptiongroup
  values: {name: '{name}'}
  name: new
- removed: catalogue_attributeoptiongroup
  where: {id: '{attribute_option_group.id}'}
