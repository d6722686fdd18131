kind: chain
split: test
form: project | name=, email, identifier, write_your_text, task_limits_apply, task_limit= | Save + project > Add a new category | category_name | Save
goals:
- 'Edit the project "{project.name}": set the description to "{write_your_text}" and Project owner to "{project_owner}". Then in the project "{project.name}", add a category. Set Category Name to "{category_name_2}".'
- For the project "{project.name}", change the description to "{write_your_text}" and Project owner to "{project_owner}". Then create a new category for the project "{project.name}" with Category Name "{category_name_2}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  write_your_text: sentence
  project_owner: [Unassigned]
  category_name_2: title
near: /?controller=ProjectEditController&action=show&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Edit project, kind: link}
steps:
- {type: Write your text in Markdown, text: '{write_your_text}'}
- {select: Project owner, text: '{project_owner}'}
- {click: Save, kind: button}
- {open: /}
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
- {click: Categories, kind: link}
- {click: Add a new category, kind: link}
- {type: Category Name, text: '{category_name_2}'}
- {click: Save, kind: button}
checks:
- changed: projects
  where: {id: '{project.id}'}
  values: {description: '{write_your_text}', owner_id: 0}
- added: project_has_categories
  values: {name: '{category_name_2}', project_id: '{project.id}'}
  name: new_2
