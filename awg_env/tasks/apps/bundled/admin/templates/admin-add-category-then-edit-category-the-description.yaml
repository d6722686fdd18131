kind: chain
split: train
form: ' | name, rich_text_area, is_public=, exclude_from_menu | Save and continue editing + category | name=, rich_text_area, is_public=, exclude_from_menu | Save and continue editing'
goals:
- Create a new category with Name "{name}" and the description "{rich_text_area}". Then for the category "{category.name}", change the description to "{rich_text_area_2}", and turn off "Is public".
- 'Add a category. Set Name to "{name}" and the description to "{rich_text_area}". Then edit the category "{category.name}": set the description to "{rich_text_area_2}", and turn off "Is public".'
rows:
  category:
    table: catalogue_category
    where:
      id: [2, 3, 4, 5]
values:
  name: title
  rich_text_area: sentence
  rich_text_area_2: sentence
near: /dashboard/catalogue/categories/create/
route:
- {click: Catalogue, kind: button}
- {click: Categories, kind: link}
- {click: Create new category, kind: link}
steps:
- {type: Name, text: '{name}'}
- {type: Rich Text Area, text: '{rich_text_area}'}
- {click: Save and continue editing, kind: button}
- {open: /dashboard/}
- {click: Return to site, kind: link}
- {click: '{category.name}', kind: link}
- {click: Edit this category, kind: link}
- {type: Rich Text Area, text: '{rich_text_area_2}'}
- {click: Is public, kind: checkbox}
- {click: Save and continue editing, kind: button}
checks:
- added: catalogue_category
  values: {depth: 1, name: '{name}', description: '{rich_text_area}', exclude_from_menu: 0, is_public: 1,
    ancestors_are_public: 1}
  name: new
- changed: catalogue_category
  where: {id: '{category.id}'}
  values: {description: '{rich_text_area_2}', is_public: 0}
