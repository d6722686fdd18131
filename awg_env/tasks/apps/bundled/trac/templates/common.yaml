repeatable: true
restart_for_worlds: false
ignore:
  cache: all
  wiki: [time]
  session: all
  session_attribute: all
  ticket: [changetime]
