kind: create
split: train
form: ' | title, priority, status, superseder, nosy_list, assigned_to | Submit New Entry'
goals:
- Create a new issue with Title "{title}", Priority "{priority}" and Change Note "{change_note}".
- Add an issue. Set Title to "{title}", Priority to "{priority}" and Change Note to "{change_note}".
- 'I need a new issue. Title: "{title}"; Priority: "{priority}"; Change Note: "{change_note}".'
values:
  title: title
  priority: {critical: 1, urgent: 2, feature: 4}
  change_note: sentence
near: /issue?@template=item
route:
- {click: Create New, kind: link}
steps:
- {type: Title, text: '{title}'}
- {select: Priority, text: '{priority}'}
- {type: Change Note, text: '{change_note}'}
- {click: Submit New Entry, kind: button}
checks:
- added: _issue
  values: {_actor: 1, _creator: 1, _priority: '{priority}', _status: 1, _title: '{title}', __retired__: 0}
  name: new
- added: _msg
  values: {_actor: 1, _author: 1, _creator: 1, _summary: '{change_note}', __retired__: 0}
allow:
- added: __textids
  where: {_itemid: '{new.id}'}
- {added: __words}
- {added: __words}
- {added: __words}
- {added: __words}
- {added: __words}
- {added: __words}
- {added: __words}
- added: ids
  where: {name: __textids}
- added: ids
  where: {name: msg}
- added: ids
  where: {name: issue}
- {removed: ids}
- added: issue__journal
  where: {nodeid: '{new.id}'}
- added: issue_messages
  where: {linkid: '{new.id}', nodeid: '{new.id}'}
- added: issue_nosy
  where: {nodeid: '{new.id}'}
- added: msg__journal
  where: {nodeid: '{new.id}'}
- {added: priority__journal}
- {added: status__journal}
- {added: user__journal}
