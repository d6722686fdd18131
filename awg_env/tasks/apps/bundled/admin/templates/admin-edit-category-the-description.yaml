kind: edit
split: train
form: category | name=, rich_text_area, is_public=, exclude_from_menu | Save and continue editing
goals:
- 'Edit the category "{category.name}": set the description to "{rich_text_area}", and turn off "Is public".'
- For the category "{category.name}", change the description to "{rich_text_area}", and turn off "Is public".
- In the category "{category.name}", set the description to "{rich_text_area}", and turn off "Is public".
rows:
  category:
    table: catalogue_category
    where:
      id: [2, 3, 4, 5]
values:
  rich_text_area: sentence
near: /dashboard/catalogue/categories/{category.id}/update/
route:
- {click: Return to site, kind: link}
- {click: '{category.name}', kind: link}
- {click: Edit this category, kind: link}
steps:
- {type: Rich Text Area, text: '{rich_text_area}'}
- {click: Is public, kind: checkbox}
- {click: Save and continue editing, kind: button}
checks:
- changed: catalogue_category
  where: {id: '{category.id}'}
  values: {description: '{rich_text_area}', is_public: 0}
