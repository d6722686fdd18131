repeatable: true
ignore:
  helpdesk_ticket: [modified]
