kind: edit
split: train
form: option | name=, is_this_option, ordering=, help_text | Save
goals:
- 'Edit the option "{option.name}": set Name to "{name}", and turn on "Is this option required?".'
- For the option "{option.name}", change Name to "{name}", and turn on "Is this option required?".
- In the option "{option.name}", set Name to "{name}", and turn on "Is this option required?".
rows:
  option:
    table: catalogue_option
    where:
      id: [1, 2, 3]
values:
  name: title
near: /dashboard/catalogue/option/{option.id}/update/
route:
- {click: Catalogue, kind: button}
- {click: Options, kind: link}
- {click: Actions, kind: button, beside: '{option.name}'}
- {click: Edit Option, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: 'Is this option required?', kind: checkbox}
- {click: Save, kind: button}
checks:
- changed: catalogue_option
  where: {id: '{option.id}'}
  values: {name: '{name}', required: 1}
