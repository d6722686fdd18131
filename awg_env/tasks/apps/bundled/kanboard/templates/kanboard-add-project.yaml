kind: create
split: train
form: ' | name, identifier, column_task_limits, task_limit | Save'
goals:
- Create a new project with Name "{name}" and Task limit "{task_limit}".
- Add a project. Set Name to "{name}" and Task limit to "{task_limit}".
- 'I need a new project. Name: "{name}"; Task limit: "{task_limit}".'
values:
  name: title
  task_limit: number
steps:
- {click: New project, kind: link}
- {type: Name, text: '{name}'}
- {type: Task limit, text: '{task_limit}'}
- {click: Save, kind: button}
checks:
- added: projects
  values: {name: '{name}', is_active: 1, is_public: 0, is_private: 0, is_everybody_allowed: 0, default_swimlane: Default
      swimlane, show_default_swimlane: 1, owner_id: 1, priority_default: 0, priority_start: 0, priority_end: 3,
    per_swimlane_task_limits: 0, task_limit: '{task_limit}', enable_global_tags: 1}
  name: new
allow:
- added: columns
  where: {project_id: '{new.id}'}
- added: project_has_users
  where: {project_id: '{new.id}'}
- added: swimlanes
  where: {project_id: '{new.id}'}
