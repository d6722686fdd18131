kind: edit
split: train
form: message | subject=, message_content | Submit
goals:
- For the message "{message.subject}" in the forum "{forum.name}" in the project "{project.name}", open "Reply", set Message content to "{message_content}", then save.
- In the message "{message.subject}" in the forum "{forum.name}" in the project "{project.name}", open "Reply" and set Message content to "{message_content}".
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
  message_content: sentence
near: /boards/1/topics/{message.id}
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Forums, kind: link}
- {click: '{forum.name}', kind: link}
- {click: '{message.subject}', kind: link}
steps:
- {click: Reply, kind: link}
- {type: Message content, text: '{message_content}'}
- {click: Submit, kind: button}
checks:
- added: messages
  values: {board_id: '{forum.id}', parent_id: '{message.id}', content: '{message_content}', author_id: 1,
    locked: 0, sticky: 0}
  name: new
allow:
- changed: boards
  where: {id: '{forum.id}', project_id: '{project.id}', name: '{forum.name}'}
  columns: [last_message_id, messages_count]
- changed: messages
  where: {id: '{message.id}', board_id: '{forum.id}', subject: '{message.subject}'}
  columns: [last_reply_id, replies_count]
