kind: chain
split: train
form: ' | name, description, identifier, homepage, public=, inherit_members | Create + project > Wiki | text=, comment | Save + project | private, tracker=, subject, description, status=, priority= | Create'
goals:
- Create a new project with Name "{name}", Description "{description}", Identifier "{identifier}" and Homepage "{homepage}". Then in the project "{name}", open "Wiki" and set the text to "{text_2}". Then in the project "{name}", add an issue. Set Subject to "{subject_3}", Description to "{description_3}" and Due date to "{due_date_3}".
- Add a project. Set Name to "{name}", Description to "{description}", Identifier to "{identifier}" and Homepage to "{homepage}". Then for the project "{name}", open "Wiki", set the text to "{text_2}", then save. Then create a new issue for the project "{name}" with Subject "{subject_3}", Description "{description_3}" and Due date "{due_date_3}".
values:
  name: title
  description: sentence
  identifier: word
  homepage: url
  text_2: sentence
  subject_3: title
  description_3: sentence
  due_date_3: later date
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
- {click: Wiki, kind: link}
- {type: '', text: '{text_2}'}
- {click: Save, kind: button}
- {open: /}
- {click: Projects, kind: link}
- {click: '{name}', kind: link}
- {click: Issues, kind: link}
- {click: New issue, kind: link}
- {type: Subject, text: '{subject_3}'}
- {type: Description, text: '{description_3}'}
- {type: Due date, text: '{due_date_3}'}
- {click: Create, kind: button}
checks:
- added: projects
  values: {name: '{name}', description: '{description}', homepage: '{homepage}', is_public: 1, identifier: '{identifier}',
    status: 1, inherit_members: 0}
  name: new
- added: wiki_contents
  values: {page_id: 1, author_id: 1, text: '{text_2}'}
  name: new_2
- added: wiki_pages
  values: {wiki_id: '{new.id}', title: Wiki, protected: 0}
- added: issues
  values: {tracker_id: 1, project_id: '{new.id}', subject: '{subject_3}', description: '{description_3}',
    due_date: '{due_date_3}', status_id: 1, priority_id: 2, author_id: 1, done_ratio: 0, is_private: 0}
  name: new_3
allow:
- added: enabled_modules
  where: {project_id: '{new.id}'}
- added: projects_trackers
  where: {project_id: '{new.id}'}
- added: wikis
  where: {project_id: '{new.id}'}
- changed: projects
  columns: [lft, rgt]
- added: wiki_content_versions
  where: {wiki_content_id: '{new_2.id}', page_id: '{new_2.id}', author_id: '{new_2.id}'}
- {added: journal_details}
- added: journals
  where: {journalized_id: '{new_3.id}', journalized_type: Issue, user_id: 1, notes: '', private_notes: 0}
- added: watchers
  where: {watchable_type: Issue, watchable_id: '{new_3.id}', user_id: 1}
