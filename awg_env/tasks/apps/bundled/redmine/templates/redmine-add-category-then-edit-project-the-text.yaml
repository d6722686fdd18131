kind: chain
split: train
form: project > New category | name, assignee | Create + project > Wiki | text=, comment | Save
goals:
- Create a new category for the project "{project.name}" with Name "{name}". Then in the project "{project.name}", open "Wiki" and set the text to "{text_2}".
- In the project "{project.name}", add a category. Set Name to "{name}". Then for the project "{project.name}", open "Wiki", set the text to "{text_2}", then save.
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  name: title
  text_2: sentence
near: /projects/{project.identifier}/issue_categories/new
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Issue categories, kind: link}
- {click: New category, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Create, kind: button}
- {open: /}
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Wiki, kind: link}
- {type: '', text: '{text_2}'}
- {click: Save, kind: button}
checks:
- added: issue_categories
  values: {project_id: '{project.id}', name: '{name}'}
  name: new
- added: wiki_contents
  values: {page_id: 1, author_id: 1, text: '{text_2}'}
  name: new_2
- added: wiki_pages
  values: {wiki_id: '{project.id}', title: Wiki, protected: 0}
allow:
- added: wiki_content_versions
  where: {wiki_content_id: '{new_2.id}', page_id: '{new_2.id}', author_id: '{new_2.id}'}
