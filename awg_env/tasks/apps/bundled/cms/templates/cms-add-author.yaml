kind: create
split: train
form: Author | name, email | Save
goals:
- Create a new author with Name "{name}" and Email "{email}".
- Add an author. Set Name to "{name}" and Email to "{email}".
- 'I need a new author. Name: "{name}"; Email: "{email}".'
values:
  name: title
  email: email
near: /admin/snippets/cms/author/add/
route:
- {click: Authors, kind: link}
- {click: Add author, kind: link}
steps:
- {type: Name, text: '{name}'}
- {type: Email, text: '{email}'}
- {click: Save, kind: button}
checks:
- added: cms_author
  values: {name: '{name}', email: '{email}'}
  name: new
allow:
- added: wagtailcore_modellogentry
  where: {object_id: '{new.id}'}
