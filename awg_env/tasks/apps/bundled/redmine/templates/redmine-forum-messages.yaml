kind: lookup
split: train
form: forum | messages_count | Messages
goals:
- What is the "Messages" of the forum "{forum.name}" in the project "{project.name}"?
- Look up the forum "{forum.name}" in the project "{project.name}", and tell me its "Messages".
- For the forum "{forum.name}" in the project "{project.name}", what is given as "Messages"?
rows:
  project:
    table: projects
    where: {id: 1}
  forum:
    table: boards
    where:
      id: [1, 2]
near: /projects/fleming71/boards
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Forums, kind: link}
- {click: Forums, kind: link}
steps:
- {read: Messages, beside: '{forum.name}'}
answer: '{forum.messages_count}'
