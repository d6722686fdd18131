kind: edit
split: train
form: ' | new_projects_are=, issue_tracking=, time_tracking=, news=, documents=, files= | Save'
goals:
- Under "Administration" > "Settings" > "Projects", set "Role given to a non-admin user who creates a project" to "{role_given_to}".
- Change "Role given to a non-admin user who creates a project" to "{role_given_to}" under "Administration" > "Settings" > "Projects".
- Please set "Role given to a non-admin user who creates a project" to "{role_given_to}". You find that under "Administration" > "Settings" > "Projects".
values:
  role_given_to: [Developer]
near: /settings?tab=projects
route:
- {click: Administration, kind: link}
- {click: Settings, kind: link}
- {click: Projects, kind: link, nth: 2}
steps:
- {select: Role given to a non-admin user who creates a project, text: '{role_given_to}'}
- {click: Save, kind: button}
checks:
- added: settings
  values: {name: new_project_user_role_id, value: '4'}
  name: new
allow:
- added: settings
  where: {name: default_projects_public, value: '1'}
- added: settings
  where: {name: default_projects_modules}
- added: settings
  where: {name: sequential_project_identifiers, value: '0'}
- added: settings
  where: {name: project_list_display_type, value: board}
- added: settings
  where: {name: project_list_defaults, value: '---

      :column_names:

      - name

      - identifier

      - short_description

      '}
- added: settings
  where: {name: default_project_query, value: ''}
