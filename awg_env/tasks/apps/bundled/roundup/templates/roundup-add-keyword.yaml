kind: create
split: train
form: Keyword editing | keyword, continue_adding_keywords= | Submit New Entry
goals:
- Create a new keyword with Keyword "{keyword}".
- Add a keyword. Set Keyword to "{keyword}".
- 'I need a new keyword. Keyword: "{keyword}".'
values:
  keyword: title
near: /keyword?@template=item
route:
- {click: Create New, kind: link, nth: 2}
steps:
- {type: Keyword, text: '{keyword}'}
- {click: Submit New Entry, kind: button}
checks:
- added: _keyword
  values: {_actor: 1, _creator: 1, _name: '{keyword}', __retired__: 0}
  name: new
allow:
- added: ids
  where: {name: keyword}
- {removed: ids}
- added: keyword__journal
  where: {nodeid: '{new.id}'}
