kind: edit
split: train
form: page | title=, url=, rich_text_area | Save
goals:
- 'Edit the page "{page.title}": set Title to "{title}".'
- For the page "{page.title}", change Title to "{title}".
- In the page "{page.title}", set Title to "{title}".
rows:
  page:
    table: django_flatpage
    where:
      id: [1, 2, 3]
values:
  title: title
near: /dashboard/pages/update/{page.id}/
route:
- {click: Content, kind: button}
- {click: Pages, kind: link}
- {click: Actions, kind: button, beside: '{page.title}'}
- {click: Edit, kind: link}
steps:
- {type: Title, text: '{title}'}
- {click: Save, kind: button}
checks:
- changed: django_flatpage
  where: {id: '{page.id}'}
  values: {title: '{title}'}
