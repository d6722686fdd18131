kind: edit
split: train
form: ' | show_ticket_list, e_mail_me=, new_e_mail_me=, number_of_tickets=, use_my_e=, ticket_respond_form= | Save Changes'
goals:
- Under "Sasha" > "User Settings", set Number of tickets to show per page to "{number_of_tickets}", and turn off "E-mail me on ticket change?".
- Change Number of tickets to show per page to "{number_of_tickets}", and turn off "E-mail me on ticket change?" under "Sasha" > "User Settings".
- Please set Number of tickets to show per page to "{number_of_tickets}", and turn off "E-mail me on ticket change?". You find that under "Sasha" > "User Settings".
values:
  number_of_tickets: ['10', '50']
near: /settings/
route:
- {click: Sasha, kind: button}
- {click: User Settings, kind: link}
steps:
- {click: 'E-mail me on ticket change?', kind: checkbox}
- {select: Number of tickets to show per page, text: '{number_of_tickets}'}
- {click: Save Changes, kind: button}
checks:
- changed: helpdesk_usersettings
  where: {id: 2}
  values: {tickets_per_page: '{number_of_tickets}', email_on_ticket_change: 0}
