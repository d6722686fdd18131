kind: edit
split: train
form: ' | default_task_color=, default_columns_for, default_categories_for, disable_personal_projects, allow_only_one, trigger_automatically_subtask= | Save'
goals:
- Under "Settings" > "Project settings", set Default task color to "{default_task_color}" and Default columns for new projects to "{default_columns_for}".
- Change Default task color to "{default_task_color}" and Default columns for new projects to "{default_columns_for}" under "Settings" > "Project settings".
- Please set Default task color to "{default_task_color}" and Default columns for new projects to "{default_columns_for}". You find that under "Settings" > "Project settings".
values:
  default_task_color: [Purple, Pink]
  default_columns_for: title
near: /?controller=ConfigController&action=project
route:
- {click: A, kind: link}
- {click: Settings, kind: link}
- {click: Project settings, kind: link}
steps:
- {select: Default task color, text: '{default_task_color}'}
- {type: Default columns for new projects (Comma-separated), text: '{default_columns_for}'}
- {click: Save, kind: button}
checks:
- changed: settings
  where: {option: board_columns}
  values: {value: '{default_columns_for}'}
- changed: settings
  where: {option: default_color}
  values: {value: '{default_task_color}'}
allow:
- changed: settings
  where: {option: board_columns}
  columns: [changed_by, changed_on]
- changed: settings
  where: {option: default_color}
  columns: [changed_by, changed_on]
- changed: settings
  columns: [changed_by, changed_on]
- added: settings
  where: {option: disable_private_project, value: '0', changed_by: 1}
