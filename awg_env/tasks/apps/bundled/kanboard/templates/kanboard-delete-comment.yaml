kind: delete
split: train
form: /?controller=CommentController&action=confirm&task_id=*&comment_id=* remove > Yes
goals:
- Delete the comment "{comment.comment}" in the task "{task.title}" in the project "{project.name}".
- Remove the comment "{comment.comment}" in the task "{task.title}" in the project "{project.name}".
- We no longer need the comment "{comment.comment}" in the task "{task.title}" in the project "{project.name}". Please delete it.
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
near: /?controller=BoardViewController&action=show&project_id=1
route:
- {click: '{project.name}', kind: link}
steps:
- {click: '* comments *', kind: link, beside: '{task.title}'}
- {click: cog, kind: link, beside: '{comment.comment}'}
- {click: Remove, kind: link}
- {click: 'Yes', kind: button}
checks:
- removed: comments
  where: {id: '{comment.id}'}
allow:
- added: project_activities
  where: {project_id: '{project.id}', task_id: '{task.id}'}
