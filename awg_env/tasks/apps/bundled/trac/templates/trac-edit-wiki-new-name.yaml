kind: edit
split: test
form: wiki > Rename WikiStart | new_name=, leave_a_redirection | Rename page
goals:
- 'Edit the wiki "{wiki.name}": set New name to "{new_name}", and turn on "Leave a redirection page at the old location".'
- For the wiki "{wiki.name}", change New name to "{new_name}", and turn on "Leave a redirection page at the old location".
- In the wiki "{wiki.name}", set New name to "{new_name}", and turn on "Leave a redirection page at the old location".
rows:
  wiki:
    table: wiki
    where:
      name: [WikiStart, WikiFormatting, TracGuide, TracSupport]
      version: 1
values:
  new_name: title
near: /wiki/{wiki.name}?action=rename
route:
- {click: wiki, kind: link}
- {click: '{wiki.name}', kind: link}
- {click: Rename page, kind: button}
steps:
- {type: New name, text: '{new_name}'}
- {click: Leave a redirection page at the old location, kind: checkbox}
- {click: Rename page, kind: button}
checks:
- added: wiki
  values: {name: '{new_name}', author: trac}
  name: new
- changed: wiki
  where: {name: '{wiki.name}', version: 1}
  values: {author: anonymous}
allow:
- changed: wiki
  where: {name: '{wiki.name}', version: 1}
  columns: [comment, readonly, text]
