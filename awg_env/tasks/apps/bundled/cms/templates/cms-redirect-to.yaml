kind: lookup
split: test
form: redirect | redirect_link | To
goals:
- What is the "To" of the redirect "{redirect.old_path}"?
- Look up the redirect "{redirect.old_path}", and tell me its "To".
- For the redirect "{redirect.old_path}", what is given as "To"?
rows:
  redirect:
    table: wagtailredirects_redirect
    where:
      id: [49, 50, 51]
near: /admin/redirects/
route:
- {click: Settings, kind: button}
- {click: Redirects, kind: link}
steps:
- {read: To, beside: '{redirect.old_path}'}
answer: '{redirect.redirect_link}'
