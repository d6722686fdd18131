kind: chain
split: train
form: ' | name, identifier, column_task_limits, task_limit | Save + project > Predefined Task Description | title, write_your_text | Save'
goals:
- Create a new project with Name "{name}" and Task limit "{task_limit}". Then in the project "{name}", add a predefined task description. Set Title to "{title_2}" and the description to "{write_your_text_2}".
- Add a project. Set Name to "{name}" and Task limit to "{task_limit}". Then create a new predefined task description for the project "{name}" with Title "{title_2}" and the description "{write_your_text_2}".
values:
  name: title
  task_limit: number
  title_2: title
  write_your_text_2: sentence
steps:
- {click: New project, kind: link}
- {type: Name, text: '{name}'}
- {type: Task limit, text: '{task_limit}'}
- {click: Save, kind: button}
- {open: /}
- {click: '#*', kind: link, beside: '{name}'}
- {click: Configure this project, kind: link}
- {click: Predefined contents, kind: link}
- {click: Add predefined task description, kind: link}
- {type: Title, text: '{title_2}'}
- {type: Write your text in Markdown, text: '{write_your_text_2}'}
- {click: Save, kind: button}
checks:
- added: projects
  values: {name: '{name}', is_active: 1, is_public: 0, is_private: 0, is_everybody_allowed: 0, default_swimlane: Default
      swimlane, show_default_swimlane: 1, owner_id: 1, priority_default: 0, priority_start: 0, priority_end: 3,
    per_swimlane_task_limits: 0, task_limit: '{task_limit}', enable_global_tags: 1}
  name: new
- added: predefined_task_descriptions
  values: {project_id: '{new.id}', title: '{title_2}', description: '{write_your_text_2}'}
  name: new_2
allow:
- added: columns
  where: {project_id: '{new.id}'}
- added: project_has_users
  where: {project_id: '{new.id}'}
- added: swimlanes
  where: {project_id: '{new.id}'}
