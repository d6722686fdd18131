kind: edit
split: test
form: category > Category modification for the project | category_name=, write_your_text | Save
goals:
- 'Edit the category "{category.name}" in the project "{project.name}": set Category Name to "{category_name}".'
- For the category "{category.name}" in the project "{project.name}", change Category Name to "{category_name}".
- In the category "{category.name}" in the project "{project.name}", set Category Name to "{category_name}".
rows:
  project:
    table: projects
    where: {id: 1}
  category:
    table: project_has_categories
    where:
      id: [1, 2]
values:
  category_name: title
near: /?controller=CategoryController&action=index&project_id=1
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Categories, kind: link}
steps:
- {click: cog, kind: link, beside: '{category.name}'}
- {click: Edit, kind: link}
- {type: Category Name, text: '{category_name}'}
- {click: Save, kind: button}
checks:
- changed: project_has_categories
  where: {id: '{category.id}'}
  values: {name: '{category_name}'}
