kind: create
split: train
form: project | private, tracker=, subject, description, status=, priority= | Create
goals:
- Create a new issue for the project "{project.name}" with Subject "{subject}", Description "{description}" and Due date "{due_date}".
- In the project "{project.name}", add an issue. Set Subject to "{subject}", Description to "{description}" and Due date to "{due_date}".
- 'I need a new issue in the project "{project.name}". Subject: "{subject}"; Description: "{description}"; Due date: "{due_date}".'
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  subject: title
  description: sentence
  due_date: later date
near: /projects/{project.identifier}/issues/new
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Issues, kind: link}
- {click: New issue, kind: link}
steps:
- {type: Subject, text: '{subject}'}
- {type: Description, text: '{description}'}
- {type: Due date, text: '{due_date}'}
- {click: Create, kind: button}
checks:
- added: issues
  values: {tracker_id: 1, project_id: '{project.id}', subject: '{subject}', description: '{description}',
    due_date: '{due_date}', status_id: 1, priority_id: 2, author_id: 1, done_ratio: 0, is_private: 0}
  name: new
allow:
- {added: journal_details}
- added: journals
  where: {journalized_id: '{new.id}', journalized_type: Issue, user_id: 1, notes: '', private_notes: 0}
- added: watchers
  where: {watchable_type: Issue, watchable_id: '{new.id}', user_id: 1}
