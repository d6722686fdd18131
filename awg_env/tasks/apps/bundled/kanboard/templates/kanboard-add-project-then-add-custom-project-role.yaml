kind: chain
split: train
form: ' | name, identifier, column_task_limits, task_limit | Save + project > New custom project role | role | Save'
goals:
- Create a new project with Name "{name}" and Task limit "{task_limit}". Then in the project "{name}", add a custom project role. Set Role to "{role_2}".
- Add a project. Set Name to "{name}" and Task limit to "{task_limit}". Then create a new custom project role for the project "{name}" with Role "{role_2}".
values:
  name: title
  task_limit: number
  role_2: title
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
checks:
- added: projects
  values: {name: '{name}', is_active: 1, is_public: 0, is_private: 0, is_everybody_allowed: 0, default_swimlane: Default
      swimlane, show_default_swimlane: 1, owner_id: 1, priority_default: 0, priority_start: 0, priority_end: 3,
    per_swimlane_task_limits: 0, task_limit: '{task_limit}', enable_global_tags: 1}
  name: new
- added: project_has_roles
  values: {role: '{role_2}', project_id: '{new.id}'}
  name: new_2
allow:
- added: columns
  where: {project_id: '{new.id}'}
- added: project_has_users
  where: {project_id: '{new.id}'}
- added: swimlanes
  where: {project_id: '{new.id}'}
