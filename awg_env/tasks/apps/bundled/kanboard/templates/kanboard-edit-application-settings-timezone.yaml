kind: edit
split: train
form: ' | application_url, language=, timezone=, date_format=, time_format=, enable_notifications_by | Save'
goals:
- Under "Settings" > "Application settings", set Timezone to "{timezone}" and Custom Stylesheet to "{custom_stylesheet}".
- Change Timezone to "{timezone}" and Custom Stylesheet to "{custom_stylesheet}" under "Settings" > "Application settings".
- Please set Timezone to "{timezone}" and Custom Stylesheet to "{custom_stylesheet}". You find that under "Settings" > "Application settings".
values:
  timezone: [Africa/Asmara, Africa/Bujumbura]
  custom_stylesheet: sentence
near: /?controller=ConfigController&action=application
route:
- {click: A, kind: link}
- {click: Settings, kind: link}
- {click: Application settings, kind: link}
steps:
- {select: Timezone, text: '{timezone}'}
- {type: Custom Stylesheet, text: '{custom_stylesheet}'}
- {click: Save, kind: button}
checks:
- changed: settings
  where: {option: application_timezone}
  values: {value: '{timezone}'}
- changed: settings
  where: {option: application_stylesheet}
  values: {value: '{custom_stylesheet}'}
allow:
- changed: settings
  where: {option: application_timezone}
  columns: [changed_by, changed_on]
- changed: settings
  where: {option: application_stylesheet}
  columns: [changed_by, changed_on]
- changed: settings
  columns: [changed_by, changed_on]
- added: settings
  where: {option: application_time_format, value: 'H:i', changed_by: 1}
- added: settings
  where: {option: notifications_enabled, value: '0', changed_by: 1}
