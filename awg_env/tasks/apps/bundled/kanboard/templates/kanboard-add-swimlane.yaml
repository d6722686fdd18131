kind: create
split: test
form: project > Add a new swimlane | name, write_your_text, task_limit | Save
goals:
- Create a new swimlane for the project "{project.name}" with Name "{name}", the description "{write_your_text}" and Task limit "{task_limit}".
- In the project "{project.name}", add a swimlane. Set Name to "{name}", the description to "{write_your_text}" and Task limit to "{task_limit}".
- 'I need a new swimlane in the project "{project.name}". Name: "{name}"; the description: "{write_your_text}"; Task limit: "{task_limit}".'
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  name: title
  write_your_text: sentence
  task_limit: number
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
checks:
- added: swimlanes
  values: {name: '{name}', is_active: 1, project_id: '{project.id}', description: '{write_your_text}',
    task_limit: '{task_limit}'}
  name: new
