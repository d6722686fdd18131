kind: lookup
split: train
form: user | first_name | First name
goals:
- What is the "First name" of the user "{user.email}" in the partner "{partner.name}"?
- Look up the user "{user.email}" in the partner "{partner.name}", and tell me its "First name".
- For the user "{user.email}" in the partner "{partner.name}", what is given as "First name"?
rows:
  partner:
    table: partner_partner
    where: {id: 5}
  user:
    table: auth_user
    where:
      id: [308, 309]
near: /dashboard/partners/5/
route:
- {click: Fulfilment, kind: button}
- {click: Partners, kind: link}
- {click: Actions, kind: button, beside: '{partner.name}'}
- {click: Manage partner and users, kind: link}
steps:
- {read: First name, beside: '{user.email}'}
answer: '{user.first_name}'
