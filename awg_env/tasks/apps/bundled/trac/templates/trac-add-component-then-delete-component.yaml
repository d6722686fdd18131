kind: chain
split: train
form: Add Component | name, owner | Add + component component >  checkbox > Remove selected items
goals:
- Create a new component with Name "{name}". Then remove the component "{component.name}".
- Add a component. Set Name to "{name}". Then delete the component "{component.name}".
rows:
  component:
    table: component
    where:
      name: [Wilkerson briefing, Wilkerson review, Cummings handover]
values:
  name: title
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
- {click: '', kind: checkbox, beside: '{component.name}'}
- {click: Remove selected items, kind: button}
checks:
- added: component
  values: {name: '{name}'}
  name: new
- removed: component
  where: {name: '{component.name}'}
