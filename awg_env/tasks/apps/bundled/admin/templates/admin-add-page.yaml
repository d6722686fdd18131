kind: create
split: test
form: Create New Page | title, url, rich_text_area | Save
goals:
- Create a new page with Title "{title}".
- Add a page. Set Title to "{title}".
- 'I need a new page. Title: "{title}".'
values:
  title: title
near: /dashboard/pages/create/
route:
- {click: Content, kind: button}
- {click: Pages, kind: link}
- {click: Create new page, kind: link}
steps:
- {type: Title, text: '{title}'}
- {click: Save, kind: button}
checks:
- added: django_flatpage
  values: {title: '{title}', enable_comments: 0, registration_required: 0}
  name: new
allow:
- added: django_flatpage_sites
  where: {flatpage_id: '{new.id}'}
