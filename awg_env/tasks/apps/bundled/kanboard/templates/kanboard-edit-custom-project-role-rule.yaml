kind: edit
split: test
form: custom project role > New column restriction for the role | rule=, column= | Save
goals:
- For the custom project role "{custom_project_role.role}" in the project "{project.name}", open "Add a new column restriction", set Rule to "{rule}", then save.
- In the custom project role "{custom_project_role.role}" in the project "{project.name}", open "Add a new column restriction" and set Rule to "{rule}".
rows:
  project:
    table: projects
    where: {id: 1}
  custom_project_role:
    table: project_has_roles
    where:
      role_id: [1, 2]
values:
  rule: [Closing or opening a task is blocked for this column]
near: /?controller=ProjectRoleController&action=show&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Custom roles, kind: link}
steps:
- {click: '*{custom_project_role.role}*', kind: link}
- {click: Add a new column restriction, kind: link}
- {select: Rule, text: '{rule}'}
- {click: Save, kind: button}
checks:
- added: column_has_restrictions
  values: {project_id: '{project.id}', role_id: '{custom_project_role.role_id}', column_id: 1, rule: block.task_open_close}
  name: new
