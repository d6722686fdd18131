kind: edit
split: train
form: custom project role > Edit custom project role | role= | Save
goals:
- 'Edit the custom project role "{custom_project_role.role}" in the project "{project.name}": set Role to "{role}".'
- For the custom project role "{custom_project_role.role}" in the project "{project.name}", change Role to "{role}".
- In the custom project role "{custom_project_role.role}" in the project "{project.name}", set Role to "{role}".
rows:
  project:
    table: projects
    where: {id: 1}
  custom_project_role:
    table: project_has_roles
    where:
      role_id: [1, 2]
values:
  role: title
near: /?controller=ProjectRoleController&action=show&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Custom roles, kind: link}
steps:
- {click: '*{custom_project_role.role}*', kind: link}
- {click: Edit this role, kind: link}
- {type: Role, text: '{role}'}
- {click: Save, kind: button}
checks:
- changed: project_has_roles
  where: {role_id: '{custom_project_role.role_id}'}
  values: {role: '{role}'}
