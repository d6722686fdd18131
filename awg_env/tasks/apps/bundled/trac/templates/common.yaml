repeatable: true
restart_for_worlds: false
manifest: trac
ignore:
  cache: all
  wiki: [time]
  session: all
  session_attribute: all
  ticket: [changetime]
