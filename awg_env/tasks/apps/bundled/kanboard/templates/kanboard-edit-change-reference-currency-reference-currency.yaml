kind: edit
split: train
form: Change reference currency | reference_currency= | Save
goals:
- Under "Settings" > "Currency rates" > "Change reference currency", set Reference currency to "{reference_currency}".
- Change Reference currency to "{reference_currency}" under "Settings" > "Currency rates" > "Change reference currency".
- Please set Reference currency to "{reference_currency}". You find that under "Settings" > "Currency rates" > "Change reference currency".
values:
  reference_currency: [EUR - Euro]
near: /?controller=CurrencyController&action=show
route:
- {click: A, kind: link}
- {click: Settings, kind: link}
- {click: Currency rates, kind: link}
steps:
- {click: Change reference currency, kind: link}
- {select: Reference currency, text: '{reference_currency}'}
- {click: Save, kind: button}
checks:
- changed: settings
  where: {option: application_currency}
  values: {value: EUR}
allow:
- changed: settings
  where: {option: application_currency}
  columns: [changed_by, changed_on]
