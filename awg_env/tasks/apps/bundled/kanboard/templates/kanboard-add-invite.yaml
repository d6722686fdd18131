kind: create
split: train
form: Invite people | emails, add_these_people | Save
goals:
- Create a new invite with Emails "{emails}" and these people to this project "{add_these_people}".
- Add an invite. Set Emails to "{emails}" and these people to this project to "{add_these_people}".
- 'I need a new invite. Emails: "{emails}"; these people to this project: "{add_these_people}".'
values:
  emails: sentence
  add_these_people: {Dorsey audit: 1, Dorsey redesign: 2, Santiago inspection: 3}
near: /?controller=UserListController&action=show
route:
- {click: A, kind: link}
- {click: Users management, kind: link}
steps:
- {click: Invite people, kind: link}
- {type: Emails, text: '{emails}'}
- {select: Add these people to this project, text: '{add_these_people}'}
- {click: Save, kind: button}
checks:
- added: invites
  values: {email: '{emails}', project_id: '{add_these_people}'}
  name: new
