kind: chain
split: train
form: project > Predefined Task Description | title, write_your_text | Save + /?controller=ProjectStatusController&action=confirmDisable&project_id=* close this project > Yes
goals:
- Create a new predefined task description for the project "{project.name}" with Title "{title}" and the description "{write_your_text}". Then for the project "{project.name}", choose "Close this project".
- In the project "{project.name}", add a predefined task description. Set Title to "{title}" and the description to "{write_your_text}". Then use "Close this project" on the project "{project.name}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  title: title
  write_your_text: sentence
near: /?controller=ProjectPredefinedContentController&action=show&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Predefined contents, kind: link}
steps:
- {click: Add predefined task description, kind: link}
- {type: Title, text: '{title}'}
- {type: Write your text in Markdown, text: '{write_your_text}'}
- {click: Save, kind: button}
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Close this project, kind: link}
- {click: 'Yes', kind: button}
checks:
- added: predefined_task_descriptions
  values: {project_id: '{project.id}', title: '{title}', description: '{write_your_text}'}
  name: new
- changed: projects
  where: {id: '{project.id}'}
  values: {is_active: 0}
