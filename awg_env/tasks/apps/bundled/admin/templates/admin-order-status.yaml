kind: lookup
split: train
form: order | status | Status
goals:
- What is the "Status" of the order "{order.number}"?
- Look up the order "{order.number}", and tell me its "Status".
- For the order "{order.number}", what is given as "Status"?
rows:
  order:
    table: order_order
    where:
      id: [480, 479, 478, 477]
near: /dashboard/orders/
route:
- {click: Manage, kind: link}
steps:
- {read: Status, beside: '{order.number}'}
answer: '{order.status}'
