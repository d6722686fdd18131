kind: create
split: test
form: forum | subject, sticky, locked, message_content | Create
goals:
- Create a new message for the forum "{forum.name}" in the project "{project.name}" with Subject "{subject}" and Message content "{message_content}".
- In the forum "{forum.name}" in the project "{project.name}", add a message. Set Subject to "{subject}" and Message content to "{message_content}".
- 'I need a new message in the forum "{forum.name}" in the project "{project.name}". Subject: "{subject}"; Message content: "{message_content}".'
rows:
  project:
    table: projects
    where: {id: 1}
  forum:
    table: boards
    where:
      id: [1, 2]
values:
  subject: title
  message_content: sentence
near: /projects/fleming71/boards/{forum.id}
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Forums, kind: link}
- {click: '{forum.name}', kind: link}
steps:
- {click: New message, kind: link}
- {type: Subject, text: '{subject}'}
- {type: Message content, text: '{message_content}'}
- {click: Create, kind: button}
checks:
- added: messages
  values: {board_id: '{forum.id}', subject: '{subject}', content: '{message_content}', author_id: 1,
    locked: 0, sticky: 0}
  name: new
allow:
- changed: boards
  where: {id: '{forum.id}', project_id: '{project.id}', name: '{forum.name}'}
  columns: [last_message_id, messages_count, topics_count]
- added: watchers
  where: {watchable_id: '{new.id}'}
