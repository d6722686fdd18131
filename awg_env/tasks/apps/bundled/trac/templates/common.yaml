repeatable: true
ignore:
  cache: all
  wiki: [time]
  session: all
  session_attribute: all
  ticket: [changetime]
