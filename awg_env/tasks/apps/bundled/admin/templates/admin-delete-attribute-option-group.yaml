kind: delete
split: train
form: attribute option group > Delete > Delete Attribute Option Group > Delete
goals:
- Delete the attribute option group "{attribute_option_group.name}".
- Remove the attribute option group "{attribute_option_group.name}".
- We no longer need the attribute option group "{attribute_option_group.name}". Please delete it.
rows:
  attribute_option_group:
    table: catalogue_attributeoptiongroup
    where:
      id: [1, 2, 3]
near: /dashboard/catalogue/attribute-option-group/
route:
- {click: Catalogue, kind: button}
- {click: Attribute Option Groups, kind: link}
steps:
- {click: Actions, kind: button, beside: '{attribute_option_group.name}'}
- {click: Delete, kind: link}
- {click: Delete, kind: button}
checks:
- removed: catalogue_attributeoptiongroup
  where: {id: '{attribute_option_group.id}'}
