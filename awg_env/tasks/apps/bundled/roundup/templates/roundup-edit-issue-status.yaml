kind: edit
split: train
form: issue | title=, priority=, status=, superseder, nosy_list=, assigned_to | Submit New Entry
goals:
- For the issue "{issue._title}", open "Make a copy", set Status to "{status}" and Change Note to "{change_note}", then save.
- In the issue "{issue._title}", open "Make a copy" and set Status to "{status}" and Change Note to "{change_note}".
rows:
  issue:
    table: _issue
    where:
      id: [1, 2, 3]
values:
  status: {testing: 6, deferred: 2}
  change_note: sentence
near: /issue{issue.id}
route:
- {click: '{issue._title}', kind: link}
steps:
- {click: Make a copy, kind: link}
- {select: Status, text: '{status}'}
- {type: Change Note, text: '{change_note}'}
- {click: Submit New Entry, kind: button}
checks:
- added: _msg
  values: {_actor: 1, _author: 1, _creator: 1, _summary: '{change_note}', __retired__: 0}
  name: new
- added: _issue
  values: {_actor: 1, _creator: 1, _status: '{status}', _title: '{issue._title}', __retired__: 0}
allow:
- added: __textids
  where: {_itemid: '{new.id}'}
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
  where: {nodeid: '{new.id}'}
- added: issue_messages
  where: {linkid: '{new.id}', nodeid: '{new.id}'}
- added: issue_nosy
  where: {nodeid: '{new.id}'}
- added: msg__journal
  where: {nodeid: '{new.id}'}
- {added: priority__journal}
- {added: status__journal}
