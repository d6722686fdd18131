kind: edit
split: train
form: comment > Edit a comment | new_comment= | Save
goals:
- 'Edit the comment "{comment.comment}" in the task "{task.title}" in the project "{project.name}": set Comment to "{new_comment}".'
- For the comment "{comment.comment}" in the task "{task.title}" in the project "{project.name}", change Comment to "{new_comment}".
- In the comment "{comment.comment}" in the task "{task.title}" in the project "{project.name}", set Comment to "{new_comment}".
rows:
  project:
    table: projects
    where: {id: 1}
  task:
    table: tasks
    where: {id: 1}
  comment:
    table: comments
    where:
      id: [1, 2]
values:
  new_comment: sentence
near: /?controller=BoardViewController&action=show&project_id=1
route:
- {click: '{project.name}', kind: link}
steps:
- {click: '* comments *', kind: link, beside: '{task.title}'}
- {click: cog, kind: link, beside: '{comment.comment}'}
- {click: Edit, kind: link}
- {type: Comment, text: '{new_comment}'}
- {click: Save, kind: button}
checks:
- changed: comments
  where: {id: '{comment.id}'}
  values: {comment: '{new_comment}'}
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
