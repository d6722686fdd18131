kind: create
split: test
form: project > Add a new category | category_name | Save
goals:
- Create a new category for the project "{project.name}" with Category Name "{category_name}".
- In the project "{project.name}", add a category. Set Category Name to "{category_name}".
- 'I need a new category in the project "{project.name}". Category Name: "{category_name}".'
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  category_name: title
near: /?controller=CategoryController&action=index&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Categories, kind: link}
steps:
- {click: Add a new category, kind: link}
- {type: Category Name, text: '{category_name}'}
- {click: Save, kind: button}
checks:
- added: project_has_categories
  values: {name: '{category_name}', project_id: '{project.id}'}
  name: new
