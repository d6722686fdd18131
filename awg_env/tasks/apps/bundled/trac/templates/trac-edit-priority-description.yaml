kind: edit
split: test
form: priority > Modify Priority | name=, description | Submit changes
goals:
- 'Edit the priority "{priority.name}": set Description to "{description}".'
- For the priority "{priority.name}", change Description to "{description}".
- In the priority "{priority.name}", set Description to "{description}".
rows:
  priority:
    table: enum
    where:
      type: priority
      name: [Warner migration, Warner campaign, Gaines survey]
values:
  description: sentence
near: /admin/ticket/priority/{priority.name}
route:
- {click: Admin, kind: link}
- {click: Priorities, kind: link}
- {click: '{priority.name}', kind: link}
steps:
- {type: 'Description: You may use WikiFormatting here.', text: '{description}'}
- {click: Submit changes, kind: button}
checks:
- changed: enum
  where: {type: '{priority.type}', name: '{priority.name}'}
  values: {description: '{description}'}
