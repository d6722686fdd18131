kind: chain
split: test
form: ' | name, due, completed, description | Add milestone + milestone > Delete milestone > Delete Milestone > Delete milestone'
goals:
- Create a new milestone with Name "{name}" and Description "{description}". Then remove the milestone "{milestone.name}".
- Add a milestone. Set Name to "{name}" and Description to "{description}". Then delete the milestone "{milestone.name}".
rows:
  milestone:
    table: milestone
    where:
      name: [Castro redesign, Castro tender]
values:
  name: title
  description: sentence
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
- {click: Delete milestone, kind: button}
- {click: Delete milestone, kind: button}
checks:
- added: milestone
  values: {name: '{name}', due: 0, completed: 0, description: '{description}'}
  name: new
- removed: milestone
  where: {name: '{milestone.name}'}
