kind: lookup
split: train
form: author | email | Email
goals:
- What is the "Email" of the author "{author.name}"?
- Look up the author "{author.name}", and tell me its "Email".
- For the author "{author.name}", what is given as "Email"?
rows:
  author:
    table: cms_author
    where:
      id: [10, 11, 12]
near: /admin/snippets/cms/author/edit/{author.id}/
route:
- {click: Authors, kind: link}
- {click: '{author.name}', kind: link}
steps:
- {read: Email}
answer: '{author.email}'
