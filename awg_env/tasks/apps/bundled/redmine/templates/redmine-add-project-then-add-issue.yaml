kind: chain
split: train
form: ' | name, description, identifier, homepage, public=, inherit_members | Create + project | private, tracker=, subject, description, status=, priority= | Create'
goals:
- Create a new project with Name "{name}", Description "{description}", Identifier "{identifier}" and Homepage "{homepage}". Then in the project "{name}", add an issue. Set Subject to "{subject_2}", Description to "{description_2}" and Due date to "{due_date_2}".
- Add a project. Set Name to "{name}", Description to "{description}", Identifier to "{identifier}" and Homepage to "{homepage}". Then create a new issue for the project "{name}" with Subject "{subject_2}", Description "{description_2}" and Due date "{due_date_2}".
values:
  name: title
  description: sentence
  identifier: word
  homepage: url
  subject_2: title
  description_2: sentence
  due_date_2: later date
near: /projects/new
route:
- {click: Projects, kind: link}
- {click: New project, kind: link}
steps:
- {type: Name, text: '{name}'}
- {type: Description, text: '{description}'}
- {type: Identifier, text: '{identifier}'}
- {type: Homepage, text: '{homepage}'}
- {click: Create, kind: button}
- {open: /}
- {click: Projects, kind: link}
- {click: '{name}', kind: link}
- {click: Issues, kind: link}
- {click: New issue, kind: link}
- {type: Subject, text: '{subject_2}'}
- {type: Description, text: '{description_2}'}
- {type: Due date, text: '{due_date_2}'}
- {click: Create, kind: button}
checks:
- added: projects
  values: {name: '{name}', description: '{description}', homepage: '{homepage}', is_public: 1, identifier: '{identifier}',
    status: 1, inherit_members: 0}
  name: new
- added: issues
  values: {tracker_id: 1, project_id: '{new.id}', subject: '{subject_2}', description: '{description_2}',
    due_date: '{due_date_2}', status_id: 1, priority_id: 2, author_id: 1, done_ratio: 0, is_private: 0}
  name: new_2
allow:
- added: enabled_modules
  where: {project_id: '{new.id}'}
- added: projects_trackers
  where: {project_id: '{new.id}'}
- added: wikis
  where: {project_id: '{new.id}'}
- changed: projects
  columns: [lft, rgt]
- {added: journal_details}
- added: journals
  where: {journalized_id: '{new_2.id}', journalized_type: Issue, user_id: 1, notes: '', private_notes: 0}
- added: watchers
  where: {watchable_type: Issue, watchable_id: '{new_2.id}', user_id: 1}
