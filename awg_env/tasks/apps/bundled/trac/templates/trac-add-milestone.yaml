kind: create
split: test
form: ' | name, due, completed, description | Add milestone'
goals:
- Create a new milestone with Name "{name}" and Description "{description}".
- Add a milestone. Set Name to "{name}" and Description to "{description}".
- 'I need a new milestone. Name: "{name}"; Description: "{description}".'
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
checks:
- added: milestone
  values: {name: '{name}', due: 0, completed: 0, description: '{description}'}
  name: new
