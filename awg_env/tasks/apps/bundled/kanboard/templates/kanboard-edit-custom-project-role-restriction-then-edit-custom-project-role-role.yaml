kind: chain
split: train
form: custom project role > New project restriction for the role | restriction= | Save + custom project role > Edit custom project role | role= | Save
goals:
- For the custom project role "{custom_project_role.role}" in the project "{project.name}", open "Add a new project restriction", set Restriction to "{restriction}", then save. Then for the custom project role "{custom_project_role.role}" in the project "{project.name}", change Role to "{role_2}".
- 'In the custom project role "{custom_project_role.role}" in the project "{project.name}", open "Add a new project restriction" and set Restriction to "{restriction}". Then edit the custom project role "{custom_project_role.role}" in the project "{project.name}": set Role to "{role_2}".'
rows:
  project:
    table: projects
    where:
      id: [1]
  custom_project_role:
    table: project_has_roles
    where:
      role_id: [1, 2]
values:
  restriction: [Update only assigned tasks is permitted]
  role_2: title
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
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Custom roles, kind: link}
- {click: '*{custom_project_role.role}*', kind: link}
- {click: Edit this role, kind: link}
- {type: Role, text: '{role_2}'}
- {click: Save, kind: button}
checks:
- added: project_role_has_restrictions
  values: {project_id: '{project.id}', role_id: '{custom_project_role.role_id}', rule: task_update_assigned}
  name: new
- changed: project_has_roles
  where: {role_id: '{custom_project_role.role_id}'}
  values: {role: '{role_2}'}
