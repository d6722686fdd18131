kind: chain
split: train
form: issue | new_issue=, user, date=, hours, comment, activity | Create + issue | private, tracker=, subject, description, status=, priority= | Create
goals:
- Create a new entry for the issue "{issue.subject}" in the project "{project.name}" (under "Log time") with Hours "{hours}" and Activity "{activity}". Fill in User as you like. Then in the issue "{issue.subject}" in the project "{project.name}", add a child issue. Set Subject to "{subject_2}", Description to "{description_2}" and Due date to "{due_date_2}".
- In the issue "{issue.subject}" in the project "{project.name}", add an entry (under "Log time"). Set Hours to "{hours}" and Activity to "{activity}". Fill in User as you like. Then create a new child issue for the issue "{issue.subject}" in the project "{project.name}" with Subject "{subject_2}", Description "{description_2}" and Due date "{due_date_2}".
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
  hours: number
  activity: {Mendez upgrade: 12, Development: 9, Design: 8}
  subject_2: title
  description_2: sentence
  due_date_2: later date
near: /issues/{issue.id}/time_entries/new
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Issues, kind: link}
- {click: Actions, kind: link, beside: '{issue.subject}'}
- {click: Log time, kind: link}
steps:
- {select: User, text: Redmine Admin}
- {type: Hours, text: '{hours}'}
- {select: Activity, text: '{activity}'}
- {click: Create, kind: button}
- {open: /}
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Issues, kind: link}
- {click: Actions, kind: link, beside: '{issue.subject}'}
- {click: Add subtask, kind: link}
- {type: Subject, text: '{subject_2}'}
- {type: Description, text: '{description_2}'}
- {type: Due date, text: '{due_date_2}'}
- {click: Create, kind: button}
checks:
- added: time_entries
  values: {project_id: '{project.id}', user_id: 1, issue_id: '{issue.id}', hours: '{hours}', activity_id: '{activity}',
    tyear: 2025, tmonth: 6, tweek: 23, author_id: 1}
  name: new
- added: issues
  values: {tracker_id: 1, project_id: '{project.id}', subject: '{subject_2}', description: '{description_2}',
    due_date: '{due_date_2}', status_id: 1, priority_id: 2, author_id: 1, parent_id: '{issue.id}',
    root_id: '{issue.id}', is_private: 0}
  name: new_2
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
  where: {watchable_type: Issue, watchable_id: '{new_2.id}', user_id: 1}
- added: journals
  where: {journalized_id: '{new_2.id}', journalized_type: Issue, user_id: 1, notes: '', private_notes: 0}
