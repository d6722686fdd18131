kind: edit
split: test
form: ticket | title=, queue=, submitter_e_mail=, description=, priority=, due_on= | Save Changes
goals:
- 'Edit the ticket "{ticket.title}": set Description to "{description}" and "Knowledge base item the user was viewing when they created this ticket." to "{knowledge_base_item}".'
- For the ticket "{ticket.title}", change Description to "{description}" and "Knowledge base item the user was viewing when they created this ticket." to "{knowledge_base_item}".
- In the ticket "{ticket.title}", set Description to "{description}" and "Knowledge base item the user was viewing when they created this ticket." to "{knowledge_base_item}".
rows:
  ticket:
    table: helpdesk_ticket
    where:
      id: [8412, 8413, 8414]
values:
  description: sentence
  knowledge_base_item: ['Customer policies: Return periods']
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
checks:
- changed: helpdesk_ticket
  where: {id: '{ticket.id}'}
  values: {description: '{description}', kbitem_id: 4}
