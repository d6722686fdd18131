kind: delete
split: test
form: partner > Delete partner > Delete
goals:
- Delete the partner "{partner.name}".
- Remove the partner "{partner.name}".
- We no longer need the partner "{partner.name}". Please delete it.
rows:
  partner:
    table: partner_partner
    where:
      id: [5, 6, 7]
near: /dashboard/partners/
route:
- {click: Fulfilment, kind: button}
- {click: Partners, kind: link}
steps:
- {click: Actions, kind: button, beside: '{partner.name}'}
- {click: Delete partner, kind: link}
- {click: Delete, kind: button}
checks:
- removed: partner_partner
  where: {id: '{partner.id}'}
allow:
- removed: partner_partner_users
  where: {partner_id: '{partner.id}'}
