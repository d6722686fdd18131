kind: chain
split: test
form: project > Add a new category | category_name | Save + project > Add a new swimlane | name, write_your_text, task_limit | Save
goals:
- Create a new category for the project "{project.name}" with Category Name "{category_name}". Then in the project "{project.name}", add a swimlane. Set Name to "{name_2}", the description to "{write_your_text_2}" and Task limit to "{task_limit_2}".
- In the project "{project.name}", add a category. Set Category Name to "{category_name}". Then create a new swimlane for the project "{project.name}" with Name "{name_2}", the description "{write_your_text_2}" and Task limit "{task_limit_2}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  category_name: title
  name_2: title
  write_your_text_2: sentence
  task_limit_2: number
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
- {click: Swimlanes, kind: link}
- {click: Add a new swimlane, kind: link}
- {type: Name, text: '{name_2}'}
- {type: Write your text in Markdown, text: '{write_your_text_2}'}
- {type: Task limit, text: '{task_limit_2}'}
- {click: Save, kind: button}
checks:
- added: project_has_categories
  values: {name: '{category_name}', project_id: '{project.id}'}
  name: new
- added: swimlanes
  values: {name: '{name_2}', is_active: 1, project_id: '{project.id}', description: '{write_your_text_2}',
    task_limit: '{task_limit_2}'}
  name: new_2
