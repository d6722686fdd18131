kind: chain
split: train
form: ' | title, priority, status, superseder, nosy_list, assigned_to | Submit New Entry + issue | title=, priority=, status=, superseder, nosy_list=, assigned_to | Submit New Entry'
goals:
- Create a new issue with Title "{title}", Priority "{priority}" and Change Note "{change_note}". Then in the issue "{title}", open "Make a copy" and set Status to "{status_2}" and Change Note to "{change_note_2}".
- Add an issue. Set Title to "{title}", Priority to "{priority}" and Change Note to "{change_note}". Then for the issue "{title}", open "Make a copy", set Status to "{status_2}" and Change Note to "{change_note_2}", then save.
values:
  title: title
  priority: {critical: 1, urgent: 2, feature: 4}
  change_note: sentence
  status_2: {testing: 6, deferred: 2}
  change_note_2: sentence
near: /issue?@template=item
route:
- {click: Create New, kind: link}
steps:
- {type: Title, text: '{title}'}
- {select: Priority, text: '{priority}'}
- {type: Change Note, text: '{change_note}'}
- {click: Submit New Entry, kind: button}
- {open: /}
- {click: '{title}', kind: link}
- {click: Make a copy, kind: link}
- {select: Status, text: '{status_2}'}
- {type: Change Note, text: '{change_note_2}'}
- {click: Submit New Entry, kind: button}
checks:
- added: _issue
  values: {_actor: 1, _creator: 1, _priority: '{priority}', _status: 1, _title: '{title}', __retired__: 0}
  name: new
- added: _msg
  values: {_actor: 1, _author: 1, _creator: 1, _summary: '{change_note}', __retired__: 0}
- added: _msg
  values: {_actor: 1, _author: 1, _creator: 1, _summary: '{change_note_2}', __retired__: 0}
  name: new_2
- added: _issue
  values: {_actor: 1, _creator: 1, _status: '{status_2}', _title: '{title}', __retired__: 0}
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
- added: __textids
  where: {_itemid: '{new_2.id}'}
- added: __words
  where: {_textid: 7}
- added: __words
  where: {_textid: 7}
- added: __words
  where: {_textid: 7}
- added: __words
  where: {_textid: 7}
- added: __words
  where: {_textid: 7}
- added: __words
  where: {_textid: 8}
- added: __words
  where: {_textid: 8}
- added: ids
  where: {name: __textids, num: 9}
- added: ids
  where: {name: msg, num: 5}
- added: ids
  where: {name: issue, num: 5}
- {removed: ids}
- added: issue__journal
  where: {nodeid: '{new_2.id}'}
- added: issue_messages
  where: {linkid: '{new_2.id}', nodeid: '{new_2.id}'}
- added: issue_nosy
  where: {nodeid: '{new_2.id}'}
- added: msg__journal
  where: {nodeid: '{new_2.id}'}
- {added: priority__journal}
- {added: status__journal}
- {added: user__journal}
