repeatable: true
ignore:
  analytics_productrecord: all
  analytics_userrecord: all
  analytics_userproductview: all
  catalogue_product: [date_updated]
