kind: chain
split: train
form: project > New category | name, assignee | Create + project > New document | category=, title, description | Create
goals:
- Create a new category for the project "{project.name}" with Name "{name}". Then in the project "{project.name}", add a document. Set Category to "{category_2}", Title to "{title_2}" and Description to "{description_2}".
- In the project "{project.name}", add a category. Set Name to "{name}". Then create a new document for the project "{project.name}" with Category "{category_2}", Title "{title_2}" and Description "{description_2}".
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  name: title
  category_2: {Walker invoice: 16, Bryant handover: 18, Technical documentation: 7}
  title_2: title
  description_2: sentence
near: /projects/{project.identifier}/issue_categories/new
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Settings, kind: link}
- {click: Issue categories, kind: link}
- {click: New category, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Create, kind: button}
- {open: /}
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Documents, kind: link}
- {click: New document, kind: link}
- {select: Category, text: '{category_2}'}
- {type: Title, text: '{title_2}'}
- {type: Description, text: '{description_2}'}
- {click: Create, kind: button}
checks:
- added: issue_categories
  values: {project_id: '{project.id}', name: '{name}'}
  name: new
- added: documents
  values: {project_id: '{project.id}', category_id: '{category_2}', title: '{title_2}', description: '{description_2}'}
  name: new_2
