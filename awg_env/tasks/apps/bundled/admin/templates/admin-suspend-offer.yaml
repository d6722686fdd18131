kind: click
split: train
form: offer > Suspend offer
goals:
- Use "Suspend offer" on the offer "{offer.name}".
- For the offer "{offer.name}", choose "Suspend offer".
rows:
  offer:
    table: offer_conditionaloffer
    where:
      id: [1, 2, 3, 4]
near: /dashboard/offers/{offer.id}/
route:
- {click: Offers, kind: button}
- {click: Offers, kind: link}
- {click: '{offer.name}', kind: link}
steps:
- {click: Suspend offer, kind: button}
checks:
- changed: offer_conditionaloffer
  where: {id: '{offer.id}'}
  values: {status: Suspended}
