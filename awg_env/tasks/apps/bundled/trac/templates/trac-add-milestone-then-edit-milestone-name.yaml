kind: chain
split: test
form: ' | name, due, completed, description | Add milestone + milestone | name=, due, completed, description= | Submit changes'
goals:
- Create a new milestone with Name "{name}" and Description "{description}". Then for the milestone "{milestone.name}", change Name to "{name_2}".
- 'Add a milestone. Set Name to "{name}" and Description to "{description}". Then edit the milestone "{milestone.name}": set Name to "{name_2}".'
rows:
  milestone:
    table: milestone
    where:
      name: [Castro redesign, Castro tender, Ortega forecast]
values:
  name: title
  description: sentence
  name_2: title
near: /milestone?action=new
route:
- {click: Roadmap, kind: link}
- {click: Add new milestone, kind: button}
steps:
- {type: Name, text: '{name}'}
- {type: 'Description: You may use WikiFormatting here.', text: '{description}'}
- {click: Add milestone, kind: button}
- {open: /}
- {click: Roadmap, kind: link}
- {click: '*{milestone.name}', kind: link}
- {click: Edit milestone, kind: button}
- {type: Name, text: '{name_2}'}
- {click: Submit changes, kind: button}
checks:
- added: milestone
  values: {name: '{name}', due: 0, completed: 0, description: '{description}'}
  name: new
- added: milestone
  values: {name: '{name_2}', due: 0, completed: 0}
  name: new_2
- removed: milestone
  where: {name: '{milestone.name}'}
