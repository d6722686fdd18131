kind: edit
split: train
form: custom project role > New drag and drop restriction for the role | source_column=, destination_column=, only_for_tasks | Save
goals:
- For the custom project role "{custom_project_role.role}" in the project "{project.name}", open "Add a new drag and drop restriction", set Source column to "{source_column}", then save.
- In the custom project role "{custom_project_role.role}" in the project "{project.name}", open "Add a new drag and drop restriction" and set Source column to "{source_column}".
rows:
  project:
    table: projects
    where: {id: 1}
  custom_project_role:
    table: project_has_roles
    where:
      role_id: [1, 2]
values:
  source_column: [Work in progress]
near: /?controller=ProjectRoleController&action=show&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Custom roles, kind: link}
steps:
- {click: '*{custom_project_role.role}*', kind: link}
- {click: Add a new drag and drop restriction, kind: link}
- {select: Source column, text: '{source_column}'}
- {click: Save, kind: button}
checks:
- added: column_has_move_restrictions
  values: {project_id: '{project.id}', role_id: '{custom_project_role.role_id}', src_column_id: 3,
    dst_column_id: 1, only_assigned: 0}
  name: new
