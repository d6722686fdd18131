kind: create
split: test
form: ' | redirect_from, from_site, permanent=, redirect_to_any | Create'
goals:
- Create a new redirect with Redirect to any URL "{redirect_to_any}". Fill in Redirect from as you like.
- Add a redirect. Set Redirect to any URL to "{redirect_to_any}". Fill in Redirect from as you like.
- 'I need a new redirect. Redirect to any URL: "{redirect_to_any}". Fill in Redirect from as you like.'
values:
  redirect_to_any: url
near: /admin/redirects/add/
route:
- {click: Settings, kind: button}
- {click: Redirects, kind: link}
- {click: Add redirect, kind: link}
steps:
- {type: Redirect from, text: Example contract}
- {type: Redirect to any URL, text: '{redirect_to_any}'}
- {click: Create, kind: button}
checks:
- added: wagtailredirects_redirect
  values: {is_permanent: 1, redirect_link: '{redirect_to_any}', automatically_created: 0}
  name: new
allow:
- added: wagtailcore_modellogentry
  where: {object_id: '{new.id}'}
