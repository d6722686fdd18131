kind: edit
split: test
form: project > Check all / Uncheck all Trackers | default_version, default_assignee, default_issue_query | Save
goals:
- For the project "{project.name}", open "Settings" > "Issue tracking", set Default issue query to "{default_issue_query}", then save.
- In the project "{project.name}", open "Settings" > "Issue tracking" and set Default issue query to "{default_issue_query}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  default_issue_query: {Issues assigned to me: 1, Reported issues: 2}
near: /projects/{project.identifier}/settings/issues
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Issue tracking, kind: link}
steps:
- {select: Default issue query, text: '{default_issue_query}'}
- {click: Save, kind: button}
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {default_issue_query_id: '{default_issue_query}'}
