kind: create
split: train
form: project > New document | category=, title, description | Create
goals:
- Create a new document for the project "{project.name}" with Category "{category}", Title "{title}" and Description "{description}".
- In the project "{project.name}", add a document. Set Category to "{category}", Title to "{title}" and Description to "{description}".
- 'I need a new document in the project "{project.name}". Category: "{category}"; Title: "{title}"; Description: "{description}".'
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
values:
  category: {Walker invoice: 16, Bryant handover: 18, Technical documentation: 7}
  title: title
  description: sentence
near: /projects/{project.identifier}/documents
route:
- {click: Projects, kind: link}
- {click: '{project.name}', kind: link}
- {click: Documents, kind: link}
steps:
- {click: New document, kind: link}
- {select: Category, text: '{category}'}
- {type: Title, text: '{title}'}
- {type: Description, text: '{description}'}
- {click: Create, kind: button}
checks:
- added: documents
  values: {project_id: '{project.id}', category_id: '{category}', title: '{title}', description: '{description}'}
  name: new
