kind: edit
split: train
form: Webhook settings | webhook_url | Save
goals:
- Under "Settings" > "Webhooks", set Webhook URL to "{webhook_url}".
- Change Webhook URL to "{webhook_url}" under "Settings" > "Webhooks".
- Please set Webhook URL to "{webhook_url}". You find that under "Settings" > "Webhooks".
values:
  webhook_url: url
near: /?controller=ConfigController&action=webhook
route:
- {click: A, kind: link}
- {click: Settings, kind: link}
- {click: Webhooks, kind: link}
steps:
- {type: Webhook URL, text: '{webhook_url}'}
- {click: Save, kind: button}
checks:
- changed: settings
  where: {option: webhook_url}
  values: {value: '{webhook_url}'}
allow:
- changed: settings
  where: {option: webhook_url}
  columns: [changed_by, changed_on]
