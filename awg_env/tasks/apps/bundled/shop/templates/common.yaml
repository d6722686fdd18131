repeatable: true
restart_for_worlds: false
manifest: shop
ignore:
  analytics_productrecord: all
  analytics_userrecord: all
  analytics_userproductview: all
  catalogue_product: [date_updated]
