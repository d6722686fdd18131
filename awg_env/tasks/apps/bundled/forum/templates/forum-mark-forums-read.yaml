kind: click
split: test
form: Mark forums read > Mark forums read > Yes, I'm sure
goals:
- Choose "Mark forums read".
- Use "Mark forums read".
steps:
- {click: Mark forums read, kind: link}
- {click: 'Yes, I''m sure', kind: button}
checks:
- added: forum_tracking_forumreadtrack
  values: {user_id: 1, forum_id: 1}
  name: new
- added: forum_tracking_forumreadtrack
  values: {user_id: '{new.id}', forum_id: 2}
allow:
- added: forum_tracking_forumreadtrack
  where: {user_id: 1, forum_id: 3}
- added: forum_tracking_forumreadtrack
  where: {user_id: 1, forum_id: 4}
- added: forum_tracking_forumreadtrack
  where: {user_id: 1, forum_id: 5}
- added: forum_tracking_forumreadtrack
  where: {user_id: 1, forum_id: 6}
- added: forum_tracking_forumreadtrack
  where: {user_id: 1, forum_id: 7}
- added: forum_tracking_forumreadtrack
  where: {user_id: 1, forum_id: 8}
- added: forum_tracking_forumreadtrack
  where: {user_id: 1, forum_id: 9}
