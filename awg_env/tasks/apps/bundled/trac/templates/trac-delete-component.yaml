kind: delete
split: train
form: component component >  checkbox > Remove selected items
goals:
- Delete the component "{component.name}".
- Remove the component "{component.name}".
- We no longer need the component "{component.name}". Please delete it.
rows:
  component:
    table: component
    where:
      name: [Wilkerson briefing, Wilkerson review, Cummings handover]
near: /admin/ticket/components
route:
- {click: Admin, kind: link}
- {click: Components, kind: link}
steps:
- {click: '', kind: checkbox, beside: '{component.name}'}
- {click: Remove selected items, kind: button}
checks:
- removed: component
  where: {name: '{component.name}'}
