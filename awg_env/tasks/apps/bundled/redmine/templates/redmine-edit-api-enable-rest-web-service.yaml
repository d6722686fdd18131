kind: edit
split: train
form: Settings | enable_rest_web, enable_jsonp_support | Save
goals:
- Under "Administration" > "Settings" > "API", turn on "Enable REST web service".
- Turn on "Enable REST web service" under "Administration" > "Settings" > "API".
- Please turn on "Enable REST web service". You find that under "Administration" > "Settings" > "API".
near: /settings?tab=api
route:
- {click: Administration, kind: link}
- {click: Settings, kind: link}
- {click: API, kind: link}
steps:
- {click: Enable REST web service, kind: checkbox}
- {click: Save, kind: button}
checks:
- added: settings
  values: {name: rest_api_enabled, value: '1'}
  name: new
allow:
- added: settings
  where: {name: jsonp_enabled, value: '0'}
