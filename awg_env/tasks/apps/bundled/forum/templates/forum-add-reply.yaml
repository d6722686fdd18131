kind: create
split: train
form: topic > Post a reply | subject=, text, attach_a_signature= | Submit
goals:
- Create a new reply for the topic "{topic.subject}" (under "Post reply") with the text "{text}".
- In the topic "{topic.subject}", add a reply (under "Post reply"). Set the text to "{text}".
- 'I need a new reply in the topic "{topic.subject}" (under "Post reply"). The text: "{text}".'
rows:
  topic:
    table: forum_conversation_topic
    where:
      id: [278, 277, 276, 275]
values:
  text: sentence
near: /tracking/unread-topics/
route:
- {click: View unread topics, kind: link}
steps:
- {click: '{topic.subject}', kind: link}
- {click: Post reply, kind: link}
- {type: '', text: '{text}'}
- {click: Submit, kind: button}
checks:
- added: forum_conversation_post
  values: {topic_id: '{topic.id}', poster_id: 1, content: '{text}', approved: 1, enable_signature: 1,
    _content_rendered: '{text}'}
  name: new
allow:
- changed: forum_conversation_topic
  where: {id: '{topic.id}', subject: '{topic.subject}'}
  columns: [last_post_id, posts_count]
- changed: forum_forum
  columns: [direct_posts_count, last_post_id]
- changed: forum_member_forumprofile
  columns: [posts_count]
- added: project_searchdocument
  where: {object_id: '{new.id}'}
