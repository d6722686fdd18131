kind: lookup
split: test
form: issue | _priority | Priority
goals:
- What is the "Priority" of the issue "{issue._title}"?
- Look up the issue "{issue._title}", and tell me its "Priority".
- For the issue "{issue._title}", what is given as "Priority"?
rows:
  issue:
    table: _issue
    where:
      id: [1, 2, 3]
  answer:
    table: _priority
    where: {id: '{issue._priority}'}
near: /issue{issue.id}
route:
- {click: '{issue._title}', kind: link}
steps:
- {read: Priority}
answer: '{answer._name}'
