kind: chain
split: test
form: project > Global tags | enable_global_tags= | Save + project > Predefined Email Subjects | predefined_email_subjects | Save
goals:
- For the project "{project.name}", open "Configure this project" > "Tags", turn off "Enable global tags for this project", and save. Then in the project "{project.name}", open "Configure this project" > "Predefined contents" and set Predefined Email Subjects to "{predefined_email_subjects_2}".
- In the project "{project.name}", open "Configure this project" > "Tags" and turn off "Enable global tags for this project". Then for the project "{project.name}", open "Configure this project" > "Predefined contents", set Predefined Email Subjects to "{predefined_email_subjects_2}", and save.
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  predefined_email_subjects_2: sentence
near: /?controller=ProjectTagController&action=index&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Tags, kind: link}
steps:
- {click: Enable global tags for this project, kind: checkbox}
- {click: Save, kind: button}
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Predefined contents, kind: link}
- {type: Predefined Email Subjects, text: '{predefined_email_subjects_2}'}
- {click: Save, kind: button}
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {enable_global_tags: 0}
- changed: projects
  where: {id: '{project.id}'}
  values: {predefined_email_subjects: '{predefined_email_subjects_2}'}
