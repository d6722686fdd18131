kind: edit
split: test
form: role | name=, issues_can_be=, issues_visibility, time_logs_visibility, users_visibility=, create_project | Save
goals:
- 'Edit the role "{role.name}": set Name to "{name}" and Time logs visibility to "{time_logs_visibility}".'
- For the role "{role.name}", change Name to "{name}" and Time logs visibility to "{time_logs_visibility}".
- In the role "{role.name}", set Name to "{name}" and Time logs visibility to "{time_logs_visibility}".
rows:
  role:
    table: roles
    where:
      id: [6, 7, 8]
values:
  name: title
  time_logs_visibility: [Time entries created by the user]
near: /roles/{role.id}/edit
route:
- {click: Administration, kind: link}
- {click: Roles and permissions, kind: link}
- {click: '{role.name}', kind: link}
steps:
- {type: Name, text: '{name}'}
- {select: Time logs visibility, text: '{time_logs_visibility}'}
- {click: Save, kind: button}
checks:
- changed: roles
  where: {id: '{role.id}'}
  values: {name: '{name}', time_entries_visibility: own}
