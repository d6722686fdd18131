kind: edit
split: test
form: ' | subversion, mercurial, cvs, bazaar, git, filesystem | Save'
goals:
- Under "Administration" > "Settings" > "Repositories", set "Maximum number of revisions displayed on file log" to "{maximum_number_of}".
- Change "Maximum number of revisions displayed on file log" to "{maximum_number_of}" under "Administration" > "Settings" > "Repositories".
- Please set "Maximum number of revisions displayed on file log" to "{maximum_number_of}". You find that under "Administration" > "Settings" > "Repositories".
values:
  maximum_number_of: number
near: /settings?tab=repositories
route:
- {click: Administration, kind: link}
- {click: Settings, kind: link}
- {click: Repositories, kind: link}
steps:
- {type: Maximum number of revisions displayed on file log, text: '{maximum_number_of}'}
- {click: Save, kind: button}
checks:
- added: settings
  values: {name: repository_log_display_limit, value: '{maximum_number_of}'}
  name: new
allow:
- added: settings
  where: {name: autofetch_changesets, value: '1'}
- added: settings
  where: {name: sys_api_enabled, value: '0'}
- added: settings
  where: {name: commit_logs_formatting, value: '1'}
- added: settings
  where: {name: commit_ref_keywords, value: 'refs,references,IssueID'}
- added: settings
  where: {name: commit_cross_project_ref, value: '0'}
- added: settings
  where: {name: commit_logtime_enabled, value: '0'}
- added: settings
  where: {name: commit_update_keywords}
