kind: chain
split: train
form: Add Component | name, owner | Add + component > Modify Component | name=, owner, description | Submit changes
goals:
- Create a new component with Name "{name}". Then for the component "{component.name}", change Description to "{description_2}".
- 'Add a component. Set Name to "{name}". Then edit the component "{component.name}": set Description to "{description_2}".'
rows:
  component:
    table: component
    where:
      name: [Wilkerson briefing, Wilkerson review, Cummings handover]
values:
  name: title
  description_2: sentence
near: /admin/ticket/components
route:
- {click: Admin, kind: link}
- {click: Components, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Add, kind: button}
- {open: /}
- {click: Admin, kind: link}
- {click: Components, kind: link}
- {click: '{component.name}', kind: link}
- {type: 'Description: You may use WikiFormatting here.', text: '{description_2}'}
- {click: Submit changes, kind: button}
checks:
- added: component
  values: {name: '{name}'}
  name: new
- changed: component
  where: {name: '{component.name}'}
  values: {description: '{description_2}'}
