kind: create
split: train
form: ' | name, is_this_option, ordering, help_text | Save'
goals:
- Create a new option with Name "{name}" and Ordering "{ordering}".
- Add an option. Set Name to "{name}" and Ordering to "{ordering}".
- 'I need a new option. Name: "{name}"; Ordering: "{ordering}".'
values:
  name: title
  ordering: number
near: /dashboard/catalogue/option/create/
route:
- {click: Catalogue, kind: button}
- {click: Options, kind: link}
- {click: Create new Option, kind: link}
steps:
- {type: Name, text: '{name}'}
- {type: Ordering, text: '{ordering}'}
- {click: Save, kind: button}
checks:
- added: catalogue_option
  values: {name: '{name}', type: text, required: 0, order: '{ordering}'}
  name: new
