kind: chain
split: test
form: project > Predefined Email Subjects | predefined_email_subjects | Save + project > Add new tag | name | Save
goals:
- For the project "{project.name}", open "Configure this project" > "Predefined contents", set Predefined Email Subjects to "{predefined_email_subjects}", then save. Then in the project "{project.name}", add a tag. Set Name to "{name_2}".
- In the project "{project.name}", open "Configure this project" > "Predefined contents" and set Predefined Email Subjects to "{predefined_email_subjects}". Then create a new tag for the project "{project.name}" with Name "{name_2}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  predefined_email_subjects: sentence
  name_2: title
near: /?controller=ProjectPredefinedContentController&action=show&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Predefined contents, kind: link}
steps:
- {type: Predefined Email Subjects, text: '{predefined_email_subjects}'}
- {click: Save, kind: button}
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Tags, kind: link}
- {click: Add new tag, kind: link}
- {type: Name, text: '{name_2}'}
- {click: Save, kind: button}
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {predefined_email_subjects: '{predefined_email_subjects}'}
- added: tags
  values: {name: '{name_2}', project_id: '{project.id}'}
  name: new_2
