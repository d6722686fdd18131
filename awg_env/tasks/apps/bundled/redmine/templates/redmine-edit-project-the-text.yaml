kind: edit
split: train
form: project > Wiki | text=, comment | Save
goals:
- For the project "{project.name}", open "Wiki", set the text to "{text}", then save.
- In the project "{project.name}", open "Wiki" and set the text to "{text}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  text: sentence
near: /projects/{project.identifier}/wiki
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Wiki, kind: link}
steps:
- {type: '', text: '{text}'}
- {click: Save, kind: button}
checks:
- added: wiki_contents
  values: {page_id: 1, author_id: 1, text: '{text}'}
  name: new
- added: wiki_pages
  values: {wiki_id: '{project.id}', title: Wiki, protected: 0}
allow:
- added: wiki_content_versions
  where: {wiki_content_id: '{new.id}', page_id: '{new.id}', author_id: '{new.id}'}
