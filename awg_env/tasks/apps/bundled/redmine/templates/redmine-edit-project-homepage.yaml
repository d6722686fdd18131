kind: edit
split: train
form: project | name=, description=, homepage=, public=, subproject_of, inherit_members | Save
goals:
- For the project "{project.name}", open "Settings", set Homepage to "{homepage}", and turn off "Calendar", then save.
- In the project "{project.name}", open "Settings" and set Homepage to "{homepage}", and turn off "Calendar".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  homepage: url
near: /projects/{project.identifier}/settings
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
steps:
- {type: Homepage, text: '{homepage}'}
- {click: Calendar, kind: checkbox}
- {click: Save, kind: button}
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {homepage: '{homepage}'}
- removed: enabled_modules
  where: {project_id: '{project.id}', name: calendar}
