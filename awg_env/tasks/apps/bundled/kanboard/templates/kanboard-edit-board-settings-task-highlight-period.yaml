kind: edit
split: train
form: Board settings | task_highlight_period=, refresh_interval_for=, new_refresh_interval_for= | Save
goals:
- Under "Settings" > "Board settings", set Task highlight period to "{task_highlight_period}" and Refresh interval for public board to "{refresh_interval_for}".
- Change Task highlight period to "{task_highlight_period}" and Refresh interval for public board to "{refresh_interval_for}" under "Settings" > "Board settings".
- Please set Task highlight period to "{task_highlight_period}" and Refresh interval for public board to "{refresh_interval_for}". You find that under "Settings" > "Board settings".
values:
  task_highlight_period: number
  refresh_interval_for: number
near: /?controller=ConfigController&action=board
route:
- {click: A, kind: link}
- {click: Settings, kind: link}
- {click: Board settings, kind: link}
steps:
- {type: Task highlight period, text: '{task_highlight_period}'}
- {type: Refresh interval for public board, text: '{refresh_interval_for}'}
- {click: Save, kind: button}
checks:
- changed: settings
  where: {option: board_highlight_period}
  values: {value: '{task_highlight_period}'}
- changed: settings
  where: {option: board_public_refresh_interval}
  values: {value: '{refresh_interval_for}'}
allow:
- changed: settings
  where: {option: board_highlight_period}
  columns: [changed_by, changed_on]
- changed: settings
  where: {option: board_public_refresh_interval}
  columns: [changed_by, changed_on]
- changed: settings
  columns: [changed_by, changed_on]
