kind: chain
split: train
form: ' | name, rich_text_area, is_public=, exclude_from_menu | Save and continue editing + category > Delete > Delete category > Delete'
goals:
- Create a new category with Name "{name}" and the description "{rich_text_area}". Then remove the category "{category.name}".
- Add a category. Set Name to "{name}" and the description to "{rich_text_area}". Then delete the category "{category.name}".
rows:
  category:
    table: catalogue_category
    where:
      id: [19, 20, 21]
values:
  name: title
  rich_text_area: sentence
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
- {click: Catalogue, kind: button}
- {click: Categories, kind: link}
- {click: Actions, kind: button, beside: '{category.name}'}
- {click: Delete, kind: link}
- {click: Delete, kind: button}
checks:
- added: catalogue_category
  values: {depth: 1, name: '{name}', description: '{rich_text_area}', exclude_from_menu: 0, is_public: 1,
    ancestors_are_public: 1}
  name: new
- removed: catalogue_category
  where: {id: '{category.id}'}
