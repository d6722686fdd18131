repeatable: true
restart_for_worlds: false
manifest: forum
ignore:
  forum_conversation_topic: [last_post_on, updated, views_count]
  forum_tracking_topicreadtrack: all
  forum_forum: [last_post_on, updated]
  forum_conversation_post: [updated]
