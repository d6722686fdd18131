kind: chain
split: train
form: issue | private, new_project=, tracker=, subject=, status=, assignee= | Submit + issue | new_issue=, user, date=, hours, comment, activity | Create
goals:
- 'Edit the issue "{issue.subject}" in the project "{project.name}": set Status to "{status}" and the notes to "{text}". Then in the issue "{issue.subject}" in the project "{project.name}", add an entry (under "Log time"). Set Hours to "{hours_2}" and Activity to "{activity_2}". Fill in User as you like.'
- For the issue "{issue.subject}" in the project "{project.name}", change Status to "{status}" and the notes to "{text}". Then create a new entry for the issue "{issue.subject}" in the project "{project.name}" (under "Log time") with Hours "{hours_2}" and Activity "{activity_2}". Fill in User as you like.
rows:
  project:
    table: projects
    where:
      id: [1]
  issue:
    table: issues
    where:
      id: [1, 2]
values:
  status: {Feedback: 4, In Progress: 2}
  text: sentence
  hours_2: number
  activity_2: {Mendez upgrade: 12, Development: 9, Design: 8}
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
- {open: /}
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Issues, kind: link}
- {click: Actions, kind: link, beside: '{issue.subject}'}
- {click: Log time, kind: link}
- {select: User, text: Redmine Admin}
- {type: Hours, text: '{hours_2}'}
- {select: Activity, text: '{activity_2}'}
- {click: Create, kind: button}
checks:
- changed: issues
  where: {id: '{issue.id}'}
  values: {status_id: '{status}'}
- added: journals
  values: {journalized_id: '{issue.id}', journalized_type: Issue, user_id: 1, notes: '{text}', private_notes: 0}
- added: time_entries
  values: {project_id: '{project.id}', user_id: 1, issue_id: '{issue.id}', hours: '{hours_2}', activity_id: '{activity_2}',
    tyear: 2025, tmonth: 6, tweek: 23, author_id: 1}
  name: new_2
allow:
- changed: issues
  where: {id: '{issue.id}'}
  columns: [lock_version]
- {added: journal_details}
- added: journals
  where: {journalized_id: '{issue.id}', journalized_type: Issue, user_id: 1, notes: '', private_notes: 0}
