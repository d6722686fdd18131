repeatable: true
restart_for_worlds: false
manifest: redmine
ignore:
  users: [updated_on]
  user_preferences: [others]
  projects: [updated_on]
  issues: [updated_on]
  time_entries: [updated_on]
  versions: [updated_on]
  messages: [updated_on]
