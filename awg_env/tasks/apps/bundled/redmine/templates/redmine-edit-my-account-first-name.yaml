kind: edit
split: train
form: ' | first_name=, last_name=, email=, language | Save'
goals:
- On the home page under "My account", set First name to "{first_name}" and Language to "{language}".
- Change First name to "{first_name}" and Language to "{language}" on the home page under "My account".
- Please set First name to "{first_name}" and Language to "{language}". You find that on the home page under "My account".
values:
  first_name: name
  language: [Danish (Dansk)]
near: /my/account
route:
- {click: My account, kind: link}
steps:
- {type: First name, text: '{first_name}'}
- {select: Language, text: '{language}'}
- {click: Save, kind: button}
checks:
- changed: users
  where: {id: 1}
  values: {firstname: '{first_name}', language: da}
