kind: create
split: train
form: project > New custom project role | role | Save
goals:
- Create a new custom project role for the project "{project.name}" with Role "{role}".
- In the project "{project.name}", add a custom project role. Set Role to "{role}".
- 'I need a new custom project role in the project "{project.name}". Role: "{role}".'
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  role: title
near: /?controller=ProjectRoleController&action=show&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Custom roles, kind: link}
steps:
- {click: Add a new custom role, kind: link}
- {type: Role, text: '{role}'}
- {click: Save, kind: button}
checks:
- added: project_has_roles
  values: {role: '{role}', project_id: '{project.id}'}
  name: new
