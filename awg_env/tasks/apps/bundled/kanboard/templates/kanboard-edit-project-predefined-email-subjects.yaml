kind: edit
split: test
form: project > Predefined Email Subjects | predefined_email_subjects | Save
goals:
- For the project "{project.name}", open "Configure this project" > "Predefined contents", set Predefined Email Subjects to "{predefined_email_subjects}", then save.
- In the project "{project.name}", open "Configure this project" > "Predefined contents" and set Predefined Email Subjects to "{predefined_email_subjects}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  predefined_email_subjects: sentence
near: /?controller=ProjectPredefinedContentController&action=show&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Predefined contents, kind: link}
steps:
- {type: Predefined Email Subjects, text: '{predefined_email_subjects}'}
- {click: Save, kind: button}
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {predefined_email_subjects: '{predefined_email_subjects}'}
