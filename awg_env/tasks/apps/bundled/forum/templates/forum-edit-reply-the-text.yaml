kind: edit
split: train
form: reply | subject=, text, update_reason_optional, attach_a_signature= | Submit
goals:
- 'Edit the reply "{reply.content}" in the topic "{topic.subject}": set the text to "{text}", and turn off "Attach a signature".'
- For the reply "{reply.content}" in the topic "{topic.subject}", change the text to "{text}", and turn off "Attach a signature".
- In the reply "{reply.content}" in the topic "{topic.subject}", set the text to "{text}", and turn off "Attach a signature".
rows:
  topic:
    table: forum_conversation_topic
    where: {id: 278}
  reply:
    table: forum_conversation_post
    where:
      id: [1139, 1140]
values:
  text: sentence
near: /forum/outdoors-talk-7/topic/first-month-with-the-ivelford-crimson-flask-278/{reply.id}/post/update/
route:
- {click: View unread topics, kind: link}
- {click: '{topic.subject}', kind: link}
- {click: Edit, kind: link, beside: '{reply.content}'}
steps:
- {type: '', text: '{text}'}
- {click: Attach a signature, kind: checkbox}
- {click: Submit, kind: button}
checks:
- changed: forum_conversation_post
  where: {id: '{reply.id}'}
  values: {content: '{text}', _content_rendered: '{text}', enable_signature: 0}
allow:
- changed: forum_conversation_post
  where: {id: '{reply.id}'}
  columns: [updated_by_id, updates_count]
- changed: forum_forum
  columns: [last_post_id]
- added: project_searchdocument
  where: {object_id: '{reply.id}'}
- removed: project_searchdocument
  where: {object_id: '{reply.id}'}
