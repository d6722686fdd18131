kind: chain
split: train
form: ' | name, is_this_option, ordering, help_text | Save + option | name=, is_this_option, ordering=, help_text | Save'
goals:
- Create a new option with Name "{name}" and Ordering "{ordering}". Then for the option "{option.name}", change Name to "{name_2}", and turn on "Is this option required?".
- 'Add an option. Set Name to "{name}" and Ordering to "{ordering}". Then edit the option "{option.name}": set Name to "{name_2}", and turn on "Is this option required?".'
rows:
  option:
    table: catalogue_option
    where:
      id: [1, 2, 3]
values:
  name: title
  ordering: number
  name_2: title
near: /dashboard/catalogue/option/create/
route:
- {click: Catalogue, kind: button}
- {click: Options, kind: link}
- {click: Create new Option, kind: link}
steps:
- {type: Name, text: '{name}'}
- {type: Ordering, text: '{ordering}'}
- {click: Save, kind: button}
- {open: /dashboard/}
- {click: Catalogue, kind: button}
- {click: Options, kind: link}
- {click: Actions, kind: button, beside: '{option.name}'}
- {click: Edit Option, kind: link}
- {type: Name, text: '{name_2}'}
- {click: 'Is this option required?', kind: checkbox}
- {click: Save, kind: button}
checks:
- added: catalogue_option
  values: {name: '{name}', type: text, required: 0, order: '{ordering}'}
  name: new
- changed: catalogue_option
  where: {id: '{option.id}'}
  values: {name: '{name_2}', required: 1}
