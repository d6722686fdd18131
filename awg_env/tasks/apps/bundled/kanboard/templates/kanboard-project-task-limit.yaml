kind: lookup
split: test
form: project | task_limit | Task limit
goals:
- What is the "Task limit" of the project "{project.name}"?
- Look up the project "{project.name}", and tell me its "Task limit".
- For the project "{project.name}", what is given as "Task limit"?
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
near: /?controller=ProjectViewController&action=show&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
steps:
- {read: Task limit}
answer: '{project.task_limit}'
