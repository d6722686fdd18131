repeatable: true
restart_for_worlds: false
manifest: helpdesk
ignore:
  helpdesk_ticket: [modified]
