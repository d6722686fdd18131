kind: create
split: train
form: issue | private, tracker=, subject, description, status=, priority= | Create
goals:
- Create a new child issue for the issue "{issue.subject}" in the project "{project.name}" with Subject "{subject}", Description "{description}" and Due date "{due_date}".
- In the issue "{issue.subject}" in the project "{project.name}", add a child issue. Set Subject to "{subject}", Description to "{description}" and Due date to "{due_date}".
- 'I need a new child issue in the issue "{issue.subject}" in the project "{project.name}". Subject: "{subject}"; Description: "{description}"; Due date: "{due_date}".'
rows:
  project:
    table: projects
    where: {id: 1}
  issue:
    table: issues
    where:
      id: [1, 2]
values:
  subject: title
  description: sentence
  due_date: later date
near: /projects/fleming71/issues/new?issue%5Bparent_issue_id%5D={issue.id}&issue%5Btracker_id%5D=1
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Issues, kind: link}
- {click: Actions, kind: link, beside: '{issue.subject}'}
- {click: Add subtask, kind: link}
steps:
- {type: Subject, text: '{subject}'}
- {type: Description, text: '{description}'}
- {type: Due date, text: '{due_date}'}
- {click: Create, kind: button}
checks:
- added: issues
  values: {tracker_id: 1, project_id: '{project.id}', subject: '{subject}', description: '{description}',
    due_date: '{due_date}', status_id: 1, priority_id: 2, author_id: 1, parent_id: '{issue.id}', root_id: '{issue.id}',
    is_private: 0}
  name: new
allow:
- changed: issues
  where: {id: '{issue.id}', project_id: '{project.id}', subject: '{issue.subject}', root_id: '{issue.id}'}
  columns: [done_ratio, due_date, lock_version, rgt]
- {added: journal_details}
- added: journals
  where: {journalized_id: '{issue.id}', journalized_type: Issue, user_id: 1, notes: '', private_notes: 0}
- added: journals
  where: {journalized_id: '{issue.id}'}
  unless: {journalized_type: Issue, user_id: 1, private_notes: 0}
- added: watchers
  where: {watchable_id: '{issue.id}'}
- added: watchers
  where: {watchable_type: Issue, watchable_id: '{new.id}', user_id: 1}
- added: journals
  where: {journalized_id: '{new.id}', journalized_type: Issue, user_id: 1, notes: '', private_notes: 0}
