kind: chain
split: test
form: project | name=, email, identifier, write_your_text, task_limits_apply, task_limit= | Save + project > Add a new swimlane | name, write_your_text, task_limit | Save
goals:
- 'Edit the project "{project.name}": set the description to "{write_your_text}" and Project owner to "{project_owner}". Then in the project "{project.name}", add a swimlane. Set Name to "{name_2}", the description to "{write_your_text_2}" and Task limit to "{task_limit_2}".'
- For the project "{project.name}", change the description to "{write_your_text}" and Project owner to "{project_owner}". Then create a new swimlane for the project "{project.name}" with Name "{name_2}", the description "{write_your_text_2}" and Task limit "{task_limit_2}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  write_your_text: sentence
  project_owner: [Unassigned]
  name_2: title
  write_your_text_2: sentence
  task_limit_2: number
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
- {click: Swimlanes, kind: link}
- {click: Add a new swimlane, kind: link}
- {type: Name, text: '{name_2}'}
- {type: Write your text in Markdown, text: '{write_your_text_2}'}
- {type: Task limit, text: '{task_limit_2}'}
- {click: Save, kind: button}
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {description: '{write_your_text}', owner_id: 0}
- added: swimlanes
  values: {name: '{name_2}', is_active: 1, project_id: '{project.id}', description: '{write_your_text_2}',
    task_limit: '{task_limit_2}'}
  name: new_2
