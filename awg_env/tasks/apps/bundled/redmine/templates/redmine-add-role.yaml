kind: create
split: test
form: ' | name, issues_can_be=, issues_visibility, time_logs_visibility, users_visibility, copy_workflow_from | Create'
goals:
- Create a new role with Name "{name}".
- Add a role. Set Name to "{name}".
- 'I need a new role. Name: "{name}".'
values:
  name: title
near: /roles/new
route:
- {click: Administration, kind: link}
- {click: Roles and permissions, kind: link}
- {click: New role, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Create, kind: button}
checks:
- added: roles
  values: {name: '{name}', assignable: 1, builtin: 0, issues_visibility: default, time_entries_visibility: all,
    all_roles_managed: 1}
  name: new
