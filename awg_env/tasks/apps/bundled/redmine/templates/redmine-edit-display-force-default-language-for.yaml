kind: edit
split: train
form: ' | theme, default_language=, force_default_language, new_force_default_language, start_calendars_on=, date_format= | Save'
goals:
- Under "Administration" > "Settings" > "Display", set Thumbnails size to "{thumbnails_size_in}", and turn on "Force default language for anonymous users".
- Change Thumbnails size to "{thumbnails_size_in}", and turn on "Force default language for anonymous users" under "Administration" > "Settings" > "Display".
- Please set Thumbnails size to "{thumbnails_size_in}", and turn on "Force default language for anonymous users". You find that under "Administration" > "Settings" > "Display".
values:
  thumbnails_size_in: number
near: /settings?tab=display
route:
- {click: Administration, kind: link}
- {click: Settings, kind: link}
- {click: Display, kind: link}
steps:
- {click: Force default language for anonymous users, kind: checkbox}
- {type: Thumbnails size (in pixels), text: '{thumbnails_size_in}'}
- {click: Save, kind: button}
checks:
- added: settings
  values: {name: thumbnails_size, value: '{thumbnails_size_in}'}
  name: new
- added: settings
  values: {name: force_default_language_for_anonymous, value: '1'}
allow:
- added: settings
  where: {name: ui_theme, value: ''}
- added: settings
  where: {name: default_language, value: en}
- added: settings
  where: {name: force_default_language_for_loggedin, value: '0'}
- added: settings
  where: {name: start_of_week, value: ''}
- added: settings
  where: {name: date_format, value: ''}
- added: settings
  where: {name: time_format, value: ''}
- added: settings
  where: {name: timespan_format, value: minutes}
- added: settings
  where: {name: user_format, value: firstname_lastname}
- added: settings
  where: {name: gravatar_enabled, value: '0'}
- added: settings
  where: {name: thumbnails_enabled, value: '1'}
- added: settings
  where: {name: new_item_menu_tab, value: '2'}
