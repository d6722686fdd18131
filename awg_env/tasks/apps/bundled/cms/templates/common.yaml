repeatable: true
restart_for_worlds: false
manifest: cms
ignore:
  wagtailadmin_editingsession: all
  wagtailcore_pagesubscription: all
  wagtailcore_page: [latest_revision_created_at]
