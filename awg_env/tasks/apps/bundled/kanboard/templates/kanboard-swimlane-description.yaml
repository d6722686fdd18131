kind: lookup
split: test
form: swimlane | description | Write your text in Markdown
goals:
- What is the description of the swimlane "{swimlane.name}" in the project "{project.name}"?
- Look up the swimlane "{swimlane.name}" in the project "{project.name}", and tell me its description.
- For the swimlane "{swimlane.name}" in the project "{project.name}", what is given as description?
rows:
  project:
    table: projects
    where: {id: 1}
  swimlane:
    table: swimlanes
    where:
      id: [4, 5]
near: /?controller=SwimlaneController&action=index&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Swimlanes, kind: link}
steps:
- {click: cog, kind: link, beside: '{swimlane.name}'}
- {click: Edit, kind: link}
- {read: Write your text in Markdown}
answer: '{swimlane.description}'
