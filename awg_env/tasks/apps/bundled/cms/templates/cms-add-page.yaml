kind: create
split: test
form: ' | title, town, date, places, fee | Save draft'
goals:
- Create a new page with Title "{title}", Town "{town}", Date "{date}", Places "{places}" and Fee "{fee}".
- Add a page. Set Title to "{title}", Town to "{town}", Date to "{date}", Places to "{places}" and Fee to "{fee}".
- 'I need a new page. Title: "{title}"; Town: "{town}"; Date: "{date}"; Places: "{places}"; Fee: "{fee}".'
values:
  title: title
  town: [Brackenfirth, Gullhaven, Hazelwick]
  date: date
  places: number
  fee: number
near: /admin/pages/add/cms/eventpage/2/
route:
- {click: '* Pages', kind: link}
- {click: Add child page, kind: link}
- {click: Event, kind: link}
steps:
- {type: Title, text: '{title}'}
- {select: Town, text: '{town}'}
- {type: Date, text: '{date}'}
- {type: Places, text: '{places}'}
- {type: Fee, text: '{fee}'}
- {click: Save draft, kind: button}
checks:
- added: cms_eventpage
  values: {town: '{town}', day: '{date}', places: '{places}', fee: '{fee}'}
  name: new
- added: wagtailcore_page
  values: {depth: 3, numchild: 0, locale_id: 1, live: 0, has_unpublished_changes: 1, expired: 0, locked: 0,
    title: '{title}', draft_title: '{title}', content_type_id: 144, owner_id: 200, show_in_menus: 0}
allow:
- changed: wagtailcore_page
  columns: [numchild]
- added: wagtailcore_pagelogentry
  where: {page_id: '{new.page_ptr_id}'}
- added: wagtailcore_revision
  where: {object_id: '{new.page_ptr_id}'}
