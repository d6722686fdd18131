kind: chain
split: train
form: project > New custom project role | role | Save + custom project role > New drag and drop restriction for the role | source_column=, destination_column=, only_for_tasks | Save
goals:
- Create a new custom project role for the project "{project.name}" with Role "{role}". Then in the custom project role "{role}" in the project "{project.name}", open "Add a new drag and drop restriction" and set Source column to "{source_column_2}".
- In the project "{project.name}", add a custom project role. Set Role to "{role}". Then for the custom project role "{role}" in the project "{project.name}", open "Add a new drag and drop restriction", set Source column to "{source_column_2}", then save.
rows:
  project:
    table: projects
    where:
      id: [1]
values:
  role: title
  source_column_2: [Work in progress]
near: /?controller=ProjectRoleController&action=show&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Custom roles, kind: link}
steps:
- {click: Add a new custom role, kind: link}
- {type: Role, text: '{role}'}
- {click: Save, kind: button}
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Custom roles, kind: link}
- {click: '*{role}*', kind: link}
- {click: Add a new drag and drop restriction, kind: link}
- {select: Source column, text: '{source_column_2}'}
- {click: Save, kind: button}
checks:
- added: project_has_roles
  values: {role: '{role}', project_id: '{project.id}'}
  name: new
- added: column_has_move_restrictions
  values: {project_id: '{project.id}', role_id: '{new.role_id}', src_column_id: 3, dst_column_id: 1,
    only_assigned: 0}
  name: new_2
