kind: delete
split: test
form: wiki > Delete this version > Delete version 1 of WikiStart > Delete this version
goals:
- Delete the wiki "{wiki.name}".
- Remove the wiki "{wiki.name}".
- We no longer need the wiki "{wiki.name}". Please delete it.
rows:
  wiki:
    table: wiki
    where:
      name: [WikiStart, WikiFormatting, TracGuide, TracSupport]
      version: 1
near: /wiki/{wiki.name}
route:
- {click: wiki, kind: link}
- {click: '{wiki.name}', kind: link}
steps:
- {click: Delete this version, kind: button}
- {click: Delete this version, kind: button}
checks:
- removed: wiki
  where: {name: '{wiki.name}', version: 1}
