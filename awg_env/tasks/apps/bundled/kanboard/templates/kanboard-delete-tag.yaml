kind: delete
split: test
form: /?controller=TagController&action=confirm&tag_id=* remove > Yes
goals:
- Delete the tag "{tag.name}" (under "Tags management").
- Remove the tag "{tag.name}" (under "Tags management").
- We no longer need the tag "{tag.name}" (under "Tags management"). Please delete it.
rows:
  tag:
    table: tags
    where:
      id: [1, 2, 3]
near: /?controller=TagController&action=index
route:
- {click: A, kind: link}
- {click: Settings, kind: link}
- {click: Tags management, kind: link}
steps:
- {click: Remove, kind: link, beside: '{tag.name}'}
- {click: 'Yes', kind: button}
checks:
- removed: tags
  where: {id: '{tag.id}'}
