kind: create
split: train
form: issue | new_issue=, user, date=, hours, comment, activity | Create
goals:
- Create a new entry for the issue "{issue.subject}" in the project "{project.name}" (under "Log time") with Hours "{hours}" and Activity "{activity}". Fill in User as you like.
- In the issue "{issue.subject}" in the project "{project.name}", add an entry (under "Log time"). Set Hours to "{hours}" and Activity to "{activity}". Fill in User as you like.
- 'I need a new entry in the issue "{issue.subject}" in the project "{project.name}" (under "Log time"). Hours: "{hours}"; Activity: "{activity}". Fill in User as you like.'
rows:
  project:
    table: projects
    where: {id: 1}
  issue:
    table: issues
    where:
      id: [1, 2]
values:
  hours: number
  activity: {Mendez upgrade: 12, Development: 9, Design: 8}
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
checks:
- added: time_entries
  values: {project_id: '{project.id}', user_id: 1, issue_id: '{issue.id}', hours: '{hours}', activity_id: '{activity}',
    tyear: 2025, tmonth: 6, tweek: 23, author_id: 1}
  name: new
