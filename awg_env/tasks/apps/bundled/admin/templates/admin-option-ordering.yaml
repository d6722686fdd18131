kind: lookup
split: train
form: option | order | Ordering
goals:
- What is the "Ordering" of the option "{option.name}"?
- Look up the option "{option.name}", and tell me its "Ordering".
- For the option "{option.name}", what is given as "Ordering"?
rows:
  option:
    table: catalogue_option
    where:
      id: [1, 2, 3]
near: /dashboard/catalogue/option/{option.id}/update/
route:
- {click: Catalogue, kind: button}
- {click: Options, kind: link}
- {click: Actions, kind: button, beside: '{option.name}'}
- {click: Edit Option, kind: link}
steps:
- {read: Ordering}
answer: '{option.order}'
