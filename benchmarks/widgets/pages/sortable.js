import Sortable, { MultiDrag } from "sortablejs";
import { place, show } from "./shared/page.js";

Sortable.mount(new MultiDrag());
const rows = ["Wash", "Dry", "Fold", "Iron", "Store"].map(
  (name) => `<div data-id="${name}" style="height: 40px">${name}</div>`,
);
const list = (options) =>
  Sortable.create(place(`<div id="w" style="width: 300px">${rows.join("")}</div>`), options);

const reorder = (options) => () => {
  const sortable = list(options);
  return () => sortable.toArray();
};

show({
  reorder: reorder({}),
  animated: reorder({ animation: 150 }),
  fallback: reorder({ animation: 300, forceFallback: true }),
  choose() {
    let chosen = [];
    list({
      multiDrag: true,
      onSelect: ({ items }) => (chosen = items.map((item) => item.dataset.id)),
    });
    return () => chosen;
  },
});
