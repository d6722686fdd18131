kind: edit
split: train
form: tag > Edit a tag | name= | Save
goals:
- 'Edit the tag "{tag.name}" (under "Tags management"): set Name to "{name}".'
- For the tag "{tag.name}" (under "Tags management"), change Name to "{name}".
- In the tag "{tag.name}" (under "Tags management"), set Name to "{name}".
rows:
  tag:
    table: tags
    where:
      id: [1, 2, 3]
values:
  name: title
near: /?controller=TagController&action=index
route:
- {click: A, kind: link}
- {click: Settings, kind: link}
- {click: Tags management, kind: link}
steps:
- {click: Edit, kind: link, beside: '{tag.name}'}
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
checks:
- changed: tags
  where: {id: '{tag.id}'}
  values: {name: '{name}'}
