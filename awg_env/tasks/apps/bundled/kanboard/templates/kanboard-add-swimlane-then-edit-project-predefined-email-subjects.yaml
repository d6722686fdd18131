kind: chain
split: test
form: project > Add a new swimlane | name, write_your_text, task_limit | Save + project > Predefined Email Subjects | predefined_email_subjects | Save
goals:
- Create a new swimlane for the project "{project.name}" with Name "{name}", the description "{write_your_text}" and Task limit "{task_limit}". Then in the project "{project.name}", open "Configure this project" > "Predefined contents" and set Predefined Email Subjects to "{predefined_email_subjects_2}".
- In the project "{project.name}", add a swimlane. Set Name to "{name}", the description to "{write_your_text}" and Task limit to "{task_limit}". Then for the project "{project.name}", open "Configure this project" > "Predefined contents", set Predefined Email Subjects to "{predefined_email_subjects_2}", then save.
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  name: title
  write_your_text: sentence
  task_limit: number
  predefined_email_subjects_2: sentence
near: /?controller=SwimlaneController&action=index&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Swimlanes, kind: link}
steps:
- {click: Add a new swimlane, kind: link}
- {type: Name, text: '{name}'}
- {type: Write your text in Markdown, text: '{write_your_text}'}
- {type: Task limit, text: '{task_limit}'}
- {click: Save, kind: button}
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Predefined contents, kind: link}
- {type: Predefined Email Subjects, text: '{predefined_email_subjects_2}'}
- {click: Save, kind: button}
checks:
- added: swimlanes
  values: {name: '{name}', is_active: 1, project_id: '{project.id}', description: '{write_your_text}',
    task_limit: '{task_limit}'}
  name: new
- changed: projects
  where: {id: '{project.id}'}
  values: {predefined_email_subjects: '{predefined_email_subjects_2}'}
