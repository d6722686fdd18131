kind: edit
split: test
form: ' | application_title=, welcome_text, objects_per_page=, days_displayed_on=, host_name_and=, protocol= | Save'
goals:
- Under "Administration" > "Settings", set Application title to "{application_title}" and Protocol to "{protocol}".
- Change Application title to "{application_title}" and Protocol to "{protocol}" under "Administration" > "Settings".
- Please set Application title to "{application_title}" and Protocol to "{protocol}". You find that under "Administration" > "Settings".
values:
  application_title: title
  protocol: [HTTPS]
near: /settings
route:
- {click: Administration, kind: link}
- {click: Settings, kind: link}
steps:
- {type: Application title, text: '{application_title}'}
- {select: Protocol, text: '{protocol}'}
- {click: Save, kind: button}
checks:
- added: settings
  values: {name: app_title, value: '{application_title}'}
  name: new
- added: settings
  values: {name: protocol, value: '{protocol}'}
allow:
- added: settings
  where: {name: welcome_text, value: ''}
- added: settings
  where: {name: per_page_options, value: '25,50,100'}
- added: settings
  where: {name: search_results_per_page, value: '10'}
- added: settings
  where: {name: activity_days_default, value: '10'}
- added: settings
  where: {name: host_name, value: 'localhost:3000'}
- added: settings
  where: {name: text_formatting, value: textile}
- added: settings
  where: {name: cache_formatted_text, value: '0'}
- added: settings
  where: {name: wiki_compression, value: ''}
- added: settings
  where: {name: feeds_limit, value: '15'}
