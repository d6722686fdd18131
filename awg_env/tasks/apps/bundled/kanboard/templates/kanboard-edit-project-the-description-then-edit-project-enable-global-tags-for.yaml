kind: chain
split: test
form: project | name=, email, identifier, write_your_text, task_limits_apply, task_limit= | Save + project > Global tags | enable_global_tags= | Save
goals:
- 'Edit the project "{project.name}": set the description to "{write_your_text}" and Project owner to "{project_owner}". Then in the project "{project.name}", open "Configure this project" > "Tags" and turn off "Enable global tags for this project".'
- For the project "{project.name}", change the description to "{write_your_text}" and Project owner to "{project_owner}". Then for the project "{project.name}", open "Configure this project" > "Tags", turn off "Enable global tags for this project", then save.
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  write_your_text: sentence
  project_owner: [Unassigned]
near: /?controller=ProjectEditController&action=show&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Edit project, kind: link}
steps:
- {type: Write your text in Markdown, text: '{write_your_text}'}
- {select: Project owner, text: '{project_owner}'}
- {click: Save, kind: button}
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Tags, kind: link}
- {click: Enable global tags for this project, kind: checkbox}
- {click: Save, kind: button}
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {description: '{write_your_text}', owner_id: 0}
- changed: projects
  where: {id: '{project.id}'}
  values: {enable_global_tags: 0}
