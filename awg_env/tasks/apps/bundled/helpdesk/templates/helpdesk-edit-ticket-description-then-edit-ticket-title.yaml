kind: chain
split: test
form: ticket | title=, queue=, submitter_e_mail=, description=, priority=, due_on= | Save Changes + ticket | reassign_ticket=, title=, comment=, public=, new_status, time_spent | Submit
goals:
- 'Edit the ticket "{ticket.title}": set Description to "{description}" and "Knowledge base item the user was viewing when they created this ticket." to "{knowledge_base_item}". Then in the ticket "{ticket.title}", open "Edit" and set Title to "{title_2}" and New Status to "{new_status_2}".'
- For the ticket "{ticket.title}", change Description to "{description}" and "Knowledge base item the user was viewing when they created this ticket." to "{knowledge_base_item}". Then for the ticket "{ticket.title}", open "Edit", set Title to "{title_2}" and New Status to "{new_status_2}", then save.
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8412, 8413, 8414]
values:
  description: sentence
  knowledge_base_item: ['Customer policies: Return periods']
  title_2: title
  new_status_2: [Duplicate]
near: /tickets/{ticket.id}/edit/
route:
- {click: Logo Helpdesk, kind: link}
- {click: '*{ticket.title}', kind: link}
- {click: Actions, kind: button}
- {click: Edit, kind: link}
steps:
- {type: Description, text: '{description}'}
- {select: Knowledge base item the user was viewing when they created this ticket., text: '{knowledge_base_item}'}
- {click: Save Changes, kind: button}
- {open: /dashboard/}
- {click: Logo Helpdesk, kind: link}
- {click: '*{ticket.title}', kind: link}
- {click: ellipsis-vertical, kind: button}
- {click: Edit, kind: link}
- {type: Title, text: '{title_2}'}
- {select: New Status, text: '{new_status_2}'}
- {click: Submit, kind: button}
checks:
- changed: helpdesk_ticket
  where: {id: '{ticket.id}'}
  values: {description: '{description}', kbitem_id: 4}
- changed: helpdesk_followup
  where: {ticket_id: '{ticket.id}', public: 1, user_id: 300, new_status: null, message_id: null, time_spent: null}
  values: {title: '{title_2}', new_status: 5}
