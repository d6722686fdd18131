kind: edit
split: train
form: message | subject=, sticky, locked, new_forum=, message_content= | Save
goals:
- 'Edit the message "{message.subject}" in the forum "{forum.name}" in the project "{project.name}": set Subject to "{subject}", and turn on "Locked".'
- For the message "{message.subject}" in the forum "{forum.name}" in the project "{project.name}", change Subject to "{subject}", and turn on "Locked".
- In the message "{message.subject}" in the forum "{forum.name}" in the project "{project.name}", set Subject to "{subject}", and turn on "Locked".
rows:
  project:
    table: projects
    where: {id: 1}
  forum:
    table: boards
    where: {id: 1}
  message:
    table: messages
    where:
      id: [1, 2]
values:
  subject: title
near: /boards/1/topics/{message.id}/edit
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Forums, kind: link}
- {click: '{forum.name}', kind: link}
- {click: '{message.subject}', kind: link}
- {click: Edit, kind: link}
steps:
- {type: Subject, text: '{subject}'}
- {click: Locked, kind: checkbox}
- {click: Save, kind: button}
checks:
- changed: messages
  where: {id: '{message.id}'}
  values: {subject: '{subject}', locked: 1}
