kind: create
split: train
form: Product Class details | name, requires_shipping=, track_stock_levels= | Save
goals:
- Create a new product type (under "Catalogue" > "Product Types" > "Product Class details") with Name "{name}".
- Add a product type (under "Catalogue" > "Product Types" > "Product Class details"). Set Name to "{name}".
- 'I need a new product type (under "Catalogue" > "Product Types" > "Product Class details"). Name: "{name}".'
values:
  name: title
near: /dashboard/catalogue/product-type/create/
route:
- {click: Catalogue, kind: button}
- {click: Product Types, kind: link}
- {click: Create new product type, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
checks:
- added: catalogue_productclass
  values: {name: '{name}', requires_shipping: 1, track_stock: 1}
  name: new
