repeatable: true
restart_for_worlds: false
manifest: kanboard
ignore:
  sessions: [data, expire_at]
  project_daily_column_stats: all
  project_daily_stats: all
  projects: [last_modified]
  tasks: [date_modification, date_moved]
  comments: [date_modification]
