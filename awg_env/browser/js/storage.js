// How this document was reached, and what its origin has stored. `stored` first replaces that.
(stored) => {
  const stores = { localStorage, sessionStorage };
  for (const [name, items] of Object.entries(stored ?? {})) {
    stores[name].clear();
    for (const [key, value] of items) stores[name].setItem(key, value);
  }
  const itemsOf = (store) =>
    Array.from({ length: store.length }, (_, i) => [store.key(i), store.getItem(store.key(i))]);
  const { name: url, type } = performance.getEntriesByType("navigation")[0] ?? {};
  return {
    url,
    type,
    referrer: document.referrer,
    isTied: Boolean(window.opener || window.name),
    storage: { localStorage: itemsOf(localStorage), sessionStorage: itemsOf(sessionStorage) },
  };
}
