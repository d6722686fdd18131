kind: chain
split: train
form: issue | new_issue=, user, date=, hours, comment, activity | Create + issue | private, new_project=, tracker=, subject=, description=, status= | Create
goals:
- Create a new entry for the issue "{issue.subject}" in the project "{project.name}" (under "Log time") with Hours "{hours}" and Activity "{activity}". Fill in User as you like. Then in the issue "{issue.subject}" in the project "{project.name}", open "Copy" and set Description to "{description_2}".
- In the issue "{issue.subject}" in the project "{project.name}", add an entry (under "Log time"). Set Hours to "{hours}" and Activity to "{activity}". Fill in User as you like. Then for the issue "{issue.subject}" in the project "{project.name}", open "Copy", set Description to "{description_2}", then save.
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
  description_2: sentence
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
- {click: Copy, kind: link}
- {type: Description, text: '{description_2}'}
- {click: Create, kind: button}
checks:
- added: time_entries
  values: {project_id: '{project.id}', user_id: 1, issue_id: '{issue.id}', hours: '{hours}', activity_id: '{activity}',
    tyear: 2025, tmonth: 6, tweek: 23, author_id: 1}
  name: new
- added: issues
  values: {tracker_id: 1, project_id: '{project.id}', subject: '{issue.subject}', description: '{description_2}',
    status_id: 1, priority_id: 2, author_id: 1, root_id: 7, lft: 1, is_private: 0}
  name: new_2
allow:
- {added: issue_relations}
- added: issues
  where: {tracker_id: 1, project_id: '{project.id}', category_id: null, status_id: 1, assigned_to_id: null,
    priority_id: 2, fixed_version_id: null, author_id: 1, lock_version: 0, estimated_hours: null,
    parent_id: '{new_2.id}', root_id: '{new_2.id}', is_private: 0, closed_on: null}
- {added: journal_details}
- {added: journals}
- {added: watchers}
