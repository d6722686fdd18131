kind: delete
split: test
form: milestone > Delete milestone > Delete Milestone > Delete milestone
goals:
- Delete the milestone "{milestone.name}".
- Remove the milestone "{milestone.name}".
- We no longer need the milestone "{milestone.name}". Please delete it.
rows:
  milestone:
    table: milestone
    where:
      name: [Castro redesign, Castro tender]
near: /milestone/{milestone.name}
route:
- {click: Roadmap, kind: link}
- {click: '*{milestone.name}', kind: link}
steps:
- {click: Delete milestone, kind: button}
- {click: Delete milestone, kind: button}
checks:
- removed: milestone
  where: {name: '{milestone.name}'}
