kind: chain
split: test
form: ' | name, issues_can_be=, issues_visibility, time_logs_visibility, users_visibility, copy_workflow_from | Create + role | name=, issues_can_be=, issues_visibility, time_logs_visibility, users_visibility=, create_project | Save'
goals:
- Create a new role with Name "{name}". Then for the role "{role.name}", change Name to "{name_2}" and Time logs visibility to "{time_logs_visibility_2}".
- 'Add a role. Set Name to "{name}". Then edit the role "{role.name}": set Name to "{name_2}" and Time logs visibility to "{time_logs_visibility_2}".'
rows:
  role:
    table: roles
    where:
      id: [6, 7, 8]
values:
  name: title
  name_2: title
  time_logs_visibility_2: [Time entries created by the user]
near: /roles/new
route:
- {click: Administration, kind: link}
- {click: Roles and permissions, kind: link}
- {click: New role, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Create, kind: button}
- {open: /}
- {click: Administration, kind: link}
- {click: Roles and permissions, kind: link}
- {click: '{role.name}', kind: link}
- {type: Name, text: '{name_2}'}
- {select: Time logs visibility, text: '{time_logs_visibility_2}'}
- {click: Save, kind: button}
checks:
- added: roles
  values: {name: '{name}', assignable: 1, builtin: 0, issues_visibility: default, time_entries_visibility: all,
    all_roles_managed: 1}
  name: new
- changed: roles
  where: {id: '{role.id}'}
  values: {name: '{name_2}', time_entries_visibility: own}
