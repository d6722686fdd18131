kind: chain
split: train
form: Attribute Option Group details | name | Save + attribute option group > Attribute Option Group details | name= | Save
goals:
- Create a new attribute option group with Name "{name}". Then for the attribute option group "{attribute_option_group.name}", change Name to "{name_2}".
- 'Add an attribute option group. Set Name to "{name}". Then edit the attribute option group "{attribute_option_group.name}": set Name to "{name_2}".'
rows:
  attribute_option_group:
    table: catalogue_attributeoptiongroup
    where:
      id: [1, 2, 3]
values:
  name: title
  name_2: title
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
- {click: Edit Attribute Option Group, kind: link}
- {type: Name, text: '{name_2}'}
- {click: Save, kind: button}
checks:
- added: catalogue_attributeoptiongroup
  values: {name: '{name}'}
  name: new
- changed: catalogue_attributeoptiongroup
  where: {id: '{attribute_option_group.id}'}
  values: {name: '{name_2}'}
