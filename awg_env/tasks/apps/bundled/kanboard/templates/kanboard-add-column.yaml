kind: create
split: train
form: project | title, task_limit, hide_tasks_in, write_your_text | Save
goals:
- Create a new column for the project "{project.name}" with Title "{title}", Task limit "{task_limit}" and the description "{write_your_text}".
- In the project "{project.name}", add a column. Set Title to "{title}", Task limit to "{task_limit}" and the description to "{write_your_text}".
- 'I need a new column in the project "{project.name}". Title: "{title}"; Task limit: "{task_limit}"; the description: "{write_your_text}".'
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  title: title
  task_limit: number
  write_your_text: sentence
near: /?controller=ColumnController&action=index&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Columns, kind: link}
steps:
- {click: Add a new column, kind: link}
- {type: Title, text: '{title}'}
- {type: Task limit, text: '{task_limit}'}
- {type: Write your text in Markdown, text: '{write_your_text}'}
- {click: Save, kind: button}
checks:
- added: columns
  values: {title: '{title}', project_id: '{project.id}', task_limit: '{task_limit}', description: '{write_your_text}',
    hide_in_dashboard: 0}
  name: new
