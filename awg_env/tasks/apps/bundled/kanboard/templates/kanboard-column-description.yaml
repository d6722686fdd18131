kind: lookup
split: test
form: column | description | Write your text in Markdown
goals:
- What is the description of the column "{column.title}" in the project "{project.name}"?
- Look up the column "{column.title}" in the project "{project.name}", and tell me its description.
- For the column "{column.title}" in the project "{project.name}", what is given as description?
rows:
  project:
    table: projects
    where: {id: 1}
  column:
    table: columns
    where:
      id: [13, 14]
near: /?controller=ColumnController&action=index&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Columns, kind: link}
steps:
- {click: cog, kind: link, beside: '{column.title}'}
- {click: Edit, kind: link}
- {read: Write your text in Markdown}
answer: '{column.description}'
