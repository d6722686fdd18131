kind: edit
split: test
form: voucher | name=, code=, start_datetime=, end_datetime= | Save
goals:
- 'Edit the voucher "{voucher.name}": set Name to "{name}".'
- For the voucher "{voucher.name}", change Name to "{name}".
- In the voucher "{voucher.name}", set Name to "{name}".
rows:
  voucher:
    table: voucher_voucher
    where:
      id: [6, 5, 4, 3]
values:
  name: title
near: /dashboard/vouchers/update/{voucher.id}/
route:
- {click: Offers, kind: button}
- {click: Vouchers, kind: link}
- {click: '{voucher.name}', kind: link}
- {click: Edit, kind: link}
steps:
- {type: Name, text: '{name}'}
- {click: Save, kind: button}
checks:
- changed: voucher_voucher
  where: {id: '{voucher.id}'}
  values: {name: '{name}'}
