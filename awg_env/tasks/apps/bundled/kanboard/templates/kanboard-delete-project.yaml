kind: delete
split: test
form: /?controller=ProjectStatusController&action=confirmRemove&project_id=* remove > Yes
goals:
- Delete the project "{project.name}".
- Remove the project "{project.name}".
- We no longer need the project "{project.name}". Please delete it.
rows:
  project:
    table: projects
    where:
      id: [1, 2, 3]
near: /?controller=ProjectViewController&action=show&project_id={project.id}
route:
- {click: '#*', kind: link, beside: '{project.name}'}
- {click: Configure this project, kind: link}
steps:
- {click: Remove, kind: link}
- {click: 'Yes', kind: button}
checks:
- removed: projects
  where: {id: '{project.id}'}
allow:
- removed: columns
  where: {project_id: '{project.id}'}
- {removed: comments}
- removed: project_activities
  where: {project_id: '{project.id}'}
- removed: project_has_users
  where: {project_id: '{project.id}'}
- {removed: subtasks}
- removed: swimlanes
  where: {project_id: '{project.id}'}
- removed: tasks
  where: {project_id: '{project.id}'}
- removed: predefined_task_descriptions
  where: {project_id: '{project.id}'}
- removed: project_has_categories
  where: {project_id: '{project.id}'}
- removed: project_has_roles
  where: {project_id: '{project.id}'}
- removed: tags
  where: {project_id: '{project.id}'}
