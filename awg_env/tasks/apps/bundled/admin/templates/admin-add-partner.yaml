kind: create
split: train
form: Create new partner | name | Save
goals:
- Create a new partner with Name "{name}".
- Add a partner. Set Name to "{name}".
- 'I need a new partner. Name: "{name}".'
values:
  name: title
near: /dashboard/partners/create/
route:
- {click: Fulfilment, kind: button}
- {click: Partners, kind: link}
- {click: Create new partner, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
checks:
- added: partner_partner
  values: {name: '{name}'}
  name: new
