kind: lookup
split: train
form: page | url | URL
goals:
- What is the "URL" of the page "{page.title}"?
- Look up the page "{page.title}", and tell me its "URL".
- For the page "{page.title}", what is given as "URL"?
rows:
  page:
    table: django_flatpage
    where:
      id: [1, 2, 3]
near: /dashboard/pages/
route:
- {click: Content, kind: button}
- {click: Pages, kind: link}
steps:
- {read: URL, beside: '{page.title}'}
answer: '{page.url}'
