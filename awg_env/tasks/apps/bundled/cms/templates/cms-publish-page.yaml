kind: click
split: train
form: page > Publish > Publish > Yes, publish
goals:
- Use "Publish" on the page "{page.title}".
- For the page "{page.title}", choose "Publish".
rows:
  page:
    table: wagtailcore_page
    where:
      id: [256, 257, 258]
near: /admin/pages/2/
route:
- {click: '* Pages', kind: link}
steps:
- {click: Select, kind: checkbox, beside: '{page.title}'}
- {click: Publish, kind: link}
- {click: 'Yes, publish', kind: button}
checks:
- changed: wagtailcore_page
  where: {id: '{page.id}'}
  values: {live: 1, has_unpublished_changes: 0}
allow:
- changed: wagtailcore_page
  where: {id: '{page.id}'}
  columns: [first_published_at, last_published_at, live_revision_id]
- added: wagtailcore_pagelogentry
  where: {label: '{page.title}', page_id: '{page.id}'}
