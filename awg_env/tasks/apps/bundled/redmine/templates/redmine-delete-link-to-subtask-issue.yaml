kind: click
split: test
form: /issues/*?back_url=*&no_flash=* delete link to subtask
goals:
- Use "Delete link to subtask" on the issue "{other_issue.subject}" in the issue "{issue.subject}" in the project "{project.name}".
- For the issue "{other_issue.subject}" in the issue "{issue.subject}" in the project "{project.name}", choose "Delete link to subtask".
rows:
  project:
    table: projects
    where: {id: 1}
  issue:
    table: issues
    where: {id: 1}
  other_issue:
    table: issues
    where:
      id: [4, 5]
near: /issues/1
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Issues, kind: link}
- {click: '{issue.subject}', kind: link}
steps:
- {click: Delete link to subtask, kind: link, beside: '{other_issue.subject}'}
checks:
- changed: issues
  where: {id: '{other_issue.id}'}
  values: {lock_version: 1, parent_id: null, root_id: '{other_issue.id}', lft: 1, rgt: 2}
allow:
- changed: issues
  where: {tracker_id: 1, project_id: '{project.id}', category_id: null, status_id: 1, priority_id: 2,
    fixed_version_id: null, author_id: 1, estimated_hours: null, root_id: 1, is_private: 0, closed_on: null}
  columns: [done_ratio, due_date, lft, lock_version, rgt]
- {added: journal_details}
- {added: journals}
- added: watchers
  where: {watchable_id: '{other_issue.id}'}
