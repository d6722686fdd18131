kind: click
split: test
form: /?controller=ProjectTagController&action=confirmMakeGlobalTag&tag_id=*&project_id=* > Yes
goals:
- Use "Change to global tag" on the tag "{tag.name}" (under "Tags") in the project "{project.name}".
- For the tag "{tag.name}" (under "Tags") in the project "{project.name}", choose "Change to global tag".
rows:
  project:
    table: projects
    where: {id: 1}
  tag:
    table: tags
    where:
      id: [4, 5]
near: /?controller=ProjectTagController&action=index&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Tags, kind: link}
steps:
- {click: cog, kind: link, beside: '{tag.name}'}
- {click: Change to global tag, kind: link}
- {click: 'Yes', kind: button}
checks:
- changed: tags
  where: {id: '{tag.id}'}
  values: {project_id: 0}
