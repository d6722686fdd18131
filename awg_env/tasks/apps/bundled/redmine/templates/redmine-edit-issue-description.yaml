kind: edit
split: train
form: issue | private, new_project=, tracker=, subject=, description=, status= | Create
goals:
- For the issue "{issue.subject}" in the project "{project.name}", open "Copy", set Description to "{description}", then save.
- In the issue "{issue.subject}" in the project "{project.name}", open "Copy" and set Description to "{description}".
rows:
  project:
    table: projects
    where: {id: 1}
  issue:
    table: issues
    where:
      id: [1, 2]
values:
  description: sentence
near: /projects/fleming71/issues/{issue.id}/copy
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Issues, kind: link}
- {click: Actions, kind: link, beside: '{issue.subject}'}
- {click: Copy, kind: link}
steps:
- {type: Description, text: '{description}'}
- {click: Create, kind: button}
checks:
- added: issues
  values: {tracker_id: 1, project_id: '{project.id}', subject: '{issue.subject}', description: '{description}',
    status_id: 1, priority_id: 2, author_id: 1, root_id: 7, lft: 1, is_private: 0}
  name: new
allow:
- {added: issue_relations}
- added: issues
  where: {tracker_id: 1, project_id: '{project.id}', category_id: null, status_id: 1, assigned_to_id: null,
    priority_id: 2, fixed_version_id: null, author_id: 1, lock_version: 0, estimated_hours: null,
    parent_id: '{new.id}', root_id: '{new.id}', is_private: 0, closed_on: null}
- {added: journal_details}
- {added: journals}
- {added: watchers}
