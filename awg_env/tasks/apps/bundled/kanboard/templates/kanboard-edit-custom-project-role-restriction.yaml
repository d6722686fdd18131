kind: edit
split: train
form: custom project role > New project restriction for the role | restriction= | Save
goals:
- For the custom project role "{custom_project_role.role}" in the project "{project.name}", open "Add a new project restriction", set Restriction to "{restriction}", then save.
- In the custom project role "{custom_project_role.role}" in the project "{project.name}", open "Add a new project restriction" and set Restriction to "{restriction}".
rows:
  project:
    table: projects
    where: {id: 1}
  custom_project_role:
    table: project_has_roles
    where:
      role_id: [1, 2]
values:
  restriction: [Update only assigned tasks is permitted]
near: /?controller=ProjectRoleController&action=show&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Custom roles, kind: link}
steps:
- {click: '*{custom_project_role.role}*', kind: link}
- {click: Add a new project restriction, kind: link}
- {select: Restriction, text: '{restriction}'}
- {click: Save, kind: button}
checks:
- added: project_role_has_restrictions
  values: {project_id: '{project.id}', role_id: '{custom_project_role.role_id}', rule: task_update_assigned}
  name: new
