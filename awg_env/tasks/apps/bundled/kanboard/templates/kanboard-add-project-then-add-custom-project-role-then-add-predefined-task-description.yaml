kind: chain
split: train
form: ' | name, identifier, column_task_limits, task_limit | Save + project > New custom project role | role | Save + project > Predefined Task Description | title, write_your_text | Save'
goals:
- Create a new project with Name "{name}" and Task limit "{task_limit}". Then in the project "{name}", add a custom project role. Set Role to "{role_2}". Then in the project "{name}", add a predefined task description. Set Title to "{title_3}" and the description to "{write_your_text_3}".
- Add a project. Set Name to "{name}" and Task limit to "{task_limit}". Then create a new custom project role for the project "{name}" with Role "{role_2}". Then create a new predefined task description for the project "{name}" with Title "{title_3}" and the description "{write_your_text_3}".
values:
  name: title
  task_limit: number
  role_2: title
  title_3: title
  write_your_text_3: sentence
steps:
- {click: New project, kind: link}
- {type: Name, text: '{name}'}
- {type: Task limit, text: '{task_limit}'}
- {click: Save, kind: button}
- {open: /}
- {click: '#*', kind: link, beside: '{name}'}
- {click: Configure this project, kind: link}
- {click: Custom roles, kind: link}
- {click: Add a new custom role, kind: link}
- {type: Role, text: '{role_2}'}
- {click: Save, kind: button}
- {open: /}
- {click: '#*', kind: link, beside: '{name}'}
- {click: Configure this project, kind: link}
- {click: Predefined contents, kind: link}
- {click: Add predefined task description, kind: link}
- {type: Title, text: '{title_3}'}
- {type: Write your text in Markdown, text: '{write_your_text_3}'}
- {click: Save, kind: button}
checks:
- added: projects
  values: {name: '{name}', is_active: 1, is_public: 0, is_private: 0, is_everybody_allowed: 0, default_swimlane: Default
      swimlane, show_default_swimlane: 1, owner_id: 1, priority_default: 0, priority_start: 0, priority_end: 3,
    per_swimlane_task_limits: 0, task_limit: '{task_limit}', enable_global_tags: 1}
  name: new
- added: project_has_roles
  values: {role: '{role_2}', project_id: '{new.id}'}
  name: new_2
- added: predefined_task_descriptions
  values: {project_id: '{new.id}', title: '{title_3}', description: '{write_your_text_3}'}
  name: new_3
allow:
- added: columns
  where: {project_id: '{new.id}'}
- added: project_has_users
  where: {project_id: '{new.id}'}
- added: swimlanes
  where: {project_id: '{new.id}'}
