kind: chain
split: train
form: project | title, task_limit, hide_tasks_in, write_your_text | Save + /?controller=ProjectViewController&action=updateSharing&project_id=*&switch=enable&csrf_token=* enable public access
goals:
- Create a new column for the project "{project.name}" with Title "{title}", Task limit "{task_limit}" and the description "{write_your_text}". Then for the project "{project.name}", choose "Enable public access".
- In the project "{project.name}", add a column. Set Title to "{title}", Task limit to "{task_limit}" and the description to "{write_your_text}". Then use "Enable public access" on the project "{project.name}".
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
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Public access, kind: link}
- {click: Enable public access, kind: link}
checks:
- added: columns
  values: {title: '{title}', project_id: '{project.id}', task_limit: '{task_limit}', description: '{write_your_text}',
    hide_in_dashboard: 0}
  name: new
- changed: projects
  where: {id: '{project.id}'}
  values: {is_public: 1}
allow:
- changed: projects
  where: {id: '{project.id}'}
  columns: [token]
