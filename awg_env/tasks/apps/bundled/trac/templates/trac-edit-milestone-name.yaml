kind: edit
split: test
form: milestone | name=, due, completed, description= | Submit changes
goals:
- 'Edit the milestone "{milestone.name}": set Name to "{name}".'
- For the milestone "{milestone.name}", change Name to "{name}".
- In the milestone "{milestone.name}", set Name to "{name}".
rows:
  milestone:
    table: milestone
    where:
      name: [Castro redesign, Castro tender, Ortega forecast]
values:
  name: title
near: /milestone/{milestone.name}?action=edit
route:
- {click: Roadmap, kind: link}
- {click: '*{milestone.name}', kind: link}
- {click: Edit milestone, kind: button}
steps:
- {type: Name, text: '{name}'}
- {click: Submit changes, kind: button}
checks:
- added: milestone
  values: {name: '{name}', due: 0, completed: 0}
  name: new
- removed: milestone
  where: {name: '{milestone.name}'}
