kind: chain
split: test
form: project > Add a new category | category_name | Save + project > Add new tag | name | Save
goals:
- Create a new category for the project "{project.name}" with Category Name "{category_name}". Then in the project "{project.name}", add a tag. Set Name to "{name_2}".
- In the project "{project.name}", add a category. Set Category Name to "{category_name}". Then create a new tag for the project "{project.name}" with Name "{name_2}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  category_name: title
  name_2: title
near: /?controller=CategoryController&action=index&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Categories, kind: link}
steps:
- {click: Add a new category, kind: link}
- {type: Category Name, text: '{category_name}'}
- {click: Save, kind: button}
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Tags, kind: link}
- {click: Add new tag, kind: link}
- {type: Name, text: '{name_2}'}
- {click: Save, kind: button}
checks:
- added: project_has_categories
  values: {name: '{category_name}', project_id: '{project.id}'}
  name: new
- added: tags
  values: {name: '{name_2}', project_id: '{project.id}'}
  name: new_2
