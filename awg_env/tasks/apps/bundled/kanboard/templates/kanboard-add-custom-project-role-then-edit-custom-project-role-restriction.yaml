kind: chain
split: train
form: project > New custom project role | role | Save + custom project role > New project restriction for the role | restriction= | Save
goals:
- Create a new custom project role for the project "{project.name}" with Role "{role}". Then in the custom project role "{role}" in the project "{project.name}", open "Add a new project restriction" and set Restriction to "{restriction_2}".
- In the project "{project.name}", add a custom project role. Set Role to "{role}". Then for the custom project role "{role}" in the project "{project.name}", open "Add a new project restriction", set Restriction to "{restriction_2}", then save.
rows:
  project:
    table: projects
    where:
      id: [1]
values:
  role: title
  restriction_2: [Update only assigned tasks is permitted]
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
- {click: Add a new project restriction, kind: link}
- {select: Restriction, text: '{restriction_2}'}
- {click: Save, kind: button}
checks:
- added: project_has_roles
  values: {role: '{role}', project_id: '{project.id}'}
  name: new
- added: project_role_has_restrictions
  values: {project_id: '{project.id}', role_id: '{new.role_id}', rule: task_update_assigned}
  name: new_2
