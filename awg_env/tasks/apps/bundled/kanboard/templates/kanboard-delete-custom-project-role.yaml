kind: delete
split: train
form: /?controller=ProjectRoleController&action=confirm&project_id=*&role_id=* remove this role > Yes
goals:
- Delete the custom project role "{custom_project_role.role}" in the project "{project.name}".
- Remove the custom project role "{custom_project_role.role}" in the project "{project.name}".
- We no longer need the custom project role "{custom_project_role.role}" in the project "{project.name}". Please delete it.
rows:
  project:
    table: projects
    where: {id: 1}
  custom_project_role:
    table: project_has_roles
    where:
      role_id: [1, 2]
near: /?controller=ProjectRoleController&action=show&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Custom roles, kind: link}
steps:
- {click: '*{custom_project_role.role}*', kind: link}
- {click: Remove this role, kind: link}
- {click: 'Yes', kind: button}
checks:
- removed: project_has_roles
  where: {role_id: '{custom_project_role.role_id}'}
