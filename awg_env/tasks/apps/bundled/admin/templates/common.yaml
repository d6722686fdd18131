repeatable: true
restart_for_worlds: false
manifest: admin
ignore:
  analytics_productrecord: all
  analytics_userrecord: all
  catalogue_product: [date_updated]
  analytics_userproductview: all
