kind: create
split: train
form: Query Selection | query_name, share_this_query | Save
goals:
- Create a new savedsearch with Query Name "{query_name}".
- Add a savedsearch. Set Query Name to "{query_name}".
- 'I need a new savedsearch. Query Name: "{query_name}".'
values:
  query_name: title
near: /tickets/
route:
- {click: All Tickets, kind: link}
steps:
- {click: Queries, kind: button}
- {type: Query Name, text: '{query_name}'}
- {click: Save, kind: button}
checks:
- added: helpdesk_savedsearch
  values: {user_id: 300, title: '{query_name}', shared: 0}
  name: new
