kind: edit
split: train
form: component > Modify Component | name=, owner, description | Submit changes
goals:
- 'Edit the component "{component.name}": set Description to "{description}".'
- For the component "{component.name}", change Description to "{description}".
- In the component "{component.name}", set Description to "{description}".
rows:
  component:
    table: component
    where:
      name: [Wilkerson briefing, Wilkerson review, Cummings handover]
values:
  description: sentence
near: /admin/ticket/components/{component.name}
route:
- {click: Admin, kind: link}
- {click: Components, kind: link}
- {click: '{component.name}', kind: link}
steps:
- {type: 'Description: You may use WikiFormatting here.', text: '{description}'}
- {click: Submit changes, kind: button}
checks:
- changed: component
  where: {name: '{component.name}'}
  values: {description: '{description}'}
