kind: delete
split: train
form: reply > Delete > Delete post > Yes, I'm sure
goals:
- Delete the reply "{reply.content}" in the topic "{topic.subject}".
- Remove the reply "{reply.content}" in the topic "{topic.subject}".
- We no longer need the reply "{reply.content}" in the topic "{topic.subject}". Please delete it.
rows:
  topic:
    table: forum_conversation_topic
    where: {id: 278}
  reply:
    table: forum_conversation_post
    where:
      id: [1139, 1140]
near: /forum/outdoors-talk-7/topic/first-month-with-the-ivelford-crimson-flask-278/
route:
- {click: View unread topics, kind: link}
- {click: '{topic.subject}', kind: link}
steps:
- {click: Delete, kind: link, beside: '{reply.content}'}
- {click: 'Yes, I''m sure', kind: button}
checks:
- removed: forum_conversation_post
  where: {id: '{reply.id}'}
allow:
- changed: forum_conversation_topic
  where: {id: '{topic.id}', subject: '{topic.subject}'}
  columns: [last_post_id, posts_count]
- changed: forum_forum
  columns: [direct_posts_count, last_post_id]
- changed: forum_member_forumprofile
  columns: [posts_count]
- removed: project_searchdocument
  where: {object_id: '{reply.id}'}
