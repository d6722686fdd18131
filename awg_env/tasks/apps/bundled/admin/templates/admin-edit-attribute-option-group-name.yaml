kind: edit
split: train
form: attribute option group > Attribute Option Group details | name= | Save
goals:
- 'Edit the attribute option group "{attribute_option_group.name}": set Name to "{name}".'
- For the attribute option group "{attribute_option_group.name}", change Name to "{name}".
- In the attribute option group "{attribute_option_group.name}", set Name to "{name}".
rows:
  attribute_option_group:
    table: catalogue_attributeoptiongroup
    where:
      id: [1, 2, 3]
values:
  name: title
near: /dashboard/catalogue/attribute-option-group/{attribute_option_group.id}/update/
route:
- {click: Catalogue, kind: button}
- {click: Attribute Option Groups, kind: link}
- {click: Actions, kind: button, beside: '{attribute_option_group.name}'}
- {click: Edit Attribute Option Group, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
checks:
- changed: catalogue_attributeoptiongroup
  where: {id: '{attribute_option_group.id}'}
  values: {name: '{name}'}
