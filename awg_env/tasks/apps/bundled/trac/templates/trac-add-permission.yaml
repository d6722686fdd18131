kind: create
split: train
form: Grant Permission | action=, subject | Add
goals:
- Create a new permission with Action "{action}" and Subject "{subject}".
- Add a permission. Set Action to "{action}" and Subject to "{subject}".
- 'I need a new permission. Action: "{action}"; Subject: "{subject}".'
values:
  action: [MILESTONE_VIEW, REPORT_SQL_VIEW, REPORT_DELETE]
  subject: title
near: /admin
route:
- {click: Admin, kind: link}
steps:
- {select: Action, text: '{action}'}
- {type: Subject, text: '{subject}'}
- {click: Add, kind: button}
checks:
- added: permission
  values: {username: '{subject}', action: '{action}'}
  name: new
