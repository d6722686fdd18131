kind: edit
split: train
form: issue | private, new_project=, tracker=, subject=, status=, assignee= | Submit
goals:
- 'Edit the issue "{issue.subject}" in the project "{project.name}": set Status to "{status}" and the notes to "{text}".'
- For the issue "{issue.subject}" in the project "{project.name}", change Status to "{status}" and the notes to "{text}".
- In the issue "{issue.subject}" in the project "{project.name}", set Status to "{status}" and the notes to "{text}".
rows:
  project:
    table: projects
    where: {id: 1}
  issue:
    table: issues
    where:
      id: [1, 2]
values:
  status: {Feedback: 4, In Progress: 2}
  text: sentence
near: /issues/{issue.id}/edit
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Issues, kind: link}
- {click: Actions, kind: link, beside: '{issue.subject}'}
- {click: Edit, kind: link}
steps:
- {select: Status, text: '{status}'}
- {type: '', text: '{text}'}
- {click: Submit, kind: button}
checks:
- changed: issues
  where: {id: '{issue.id}'}
  values: {status_id: '{status}'}
- added: journals
  values: {journalized_id: '{issue.id}', journalized_type: Issue, user_id: 1, notes: '{text}', private_notes: 0}
allow:
- changed: issues
  where: {id: '{issue.id}'}
  columns: [lock_version]
- {added: journal_details}
- added: journals
  where: {journalized_id: '{issue.id}', journalized_type: Issue, user_id: 1, notes: '', private_notes: 0}
