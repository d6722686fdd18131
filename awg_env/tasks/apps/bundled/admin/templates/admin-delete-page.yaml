kind: delete
split: train
form: page > Delete > Delete page > Delete
goals:
- Delete the page "{page.title}".
- Remove the page "{page.title}".
- We no longer need the page "{page.title}". Please delete it.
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
- {click: Actions, kind: button, beside: '{page.title}'}
- {click: Delete, kind: link}
- {click: Delete, kind: button}
checks:
- removed: django_flatpage
  where: {id: '{page.id}'}
allow:
- removed: django_flatpage_sites
  where: {flatpage_id: '{page.id}'}
