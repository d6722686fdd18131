kind: chain
split: train
form: project | name, description, wiki_page, due_date, sharing=, default_version | Create + project > Wiki | text=, comment | Save + project | name=, description=, homepage=, public=, subproject_of, inherit_members | Save
goals:
- Create a new version for the project "{project.name}" with Name "{name}" and Due date "{due_date}". Then in the project "{project.name}", open "Wiki" and set the text to "{text_2}". Then in the project "{project.name}", open "Settings" and set Homepage to "{homepage_3}", and turn off "Calendar".
- In the project "{project.name}", add a version. Set Name to "{name}" and Due date to "{due_date}". Then for the project "{project.name}", open "Wiki", set the text to "{text_2}", then save. Then for the project "{project.name}", open "Settings", set Homepage to "{homepage_3}", and turn off "Calendar", then save.
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  name: title
  due_date: date
  text_2: sentence
  homepage_3: url
near: /projects/{project.identifier}/versions/new?back_url=
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Versions, kind: link}
- {click: New version, kind: link}
steps:
- {type: Name, text: '{name}'}
- {type: Due date, text: '{due_date}'}
- {click: Create, kind: button}
- {open: /}
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Wiki, kind: link}
- {type: '', text: '{text_2}'}
- {click: Save, kind: button}
- {open: /}
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {type: Homepage, text: '{homepage_3}'}
- {click: Calendar, kind: checkbox}
- {click: Save, kind: button}
checks:
- added: versions
  values: {project_id: '{project.id}', name: '{name}', effective_date: '{due_date}', status: open}
  name: new
- added: wiki_contents
  values: {page_id: 1, author_id: 1, text: '{text_2}'}
  name: new_2
- added: wiki_pages
  values: {wiki_id: '{project.id}', title: Wiki, protected: 0}
- changed: projects
  where: {id: '{project.id}'}
  values: {homepage: '{homepage_3}'}
- removed: enabled_modules
  where: {project_id: '{project.id}', name: calendar}
allow:
- added: wiki_content_versions
  where: {wiki_content_id: '{new_2.id}', page_id: '{new_2.id}', author_id: '{new_2.id}'}
