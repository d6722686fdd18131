// Giving out ids. An element keeps its id while it lives, and one that is drawn again as it was
// inherits it. "As it was" is told by a signature: the control itself, and what it is about.

const ID_COUNT = 26 + 26 ** 2 + 26 ** 3;
const TELLING_ATTRIBUTE = /^(id|name|type|role|href|action|title|aria-label|on\w+|data-(?!state$).*)$/;
const RECORDS = "tr, li, article, [role=row], [role=listitem], [role=article]";
const FIXTURES = "nav, aside, [role=navigation], [role=tablist], [role=menubar]";
const MAX_CAPTION_CHARS = 200;
const idOfSignature = new Map();
let shownControls = new WeakSet();

function lettersOf(number) {
  let letters = "";
  for (let rest = (number % ID_COUNT) + 1; rest; rest = Math.floor((rest - 1) / 26)) {
    letters = String.fromCharCode(65 + ((rest - 1) % 26)) + letters;
  }
  return letters;
}

function digest(...parts) {
  const text = parts.join("\n");
  let [low, high] = [1, 2];
  for (let index = 0; index < text.length; index++) {
    low = Math.imul(low ^ text.charCodeAt(index), 16777619);
    high = Math.imul((high ^ (high >>> 15)) + low, 1540483477);
  }
  return (low >>> 0).toString(36) + (high >>> 0).toString(36);
}

const tellingAttributes = (element, names = element.getAttributeNames()) =>
  names
    .filter((name) => TELLING_ATTRIBUTE.test(name))
    .map((name) => `${name}=${element.getAttribute(name)}`);

// What an item shows, but for its state. `key` is "filled" to count what its fields hold.
function lookOf(item, key = "look") {
  if (!isItem(item)) return item.trim();
  const { icon, label, color, at, value, editable } = item.attrs;
  const parts = editable === "" && key === "look" ? [] : item.children;
  const held = key === "filled" && value;
  return (item[key] ??= digest(icon, label, color, at, held, ...parts.map((part) => lookOf(part, key))));
}

// What surrounds the children of an item: the marks of its ancestors, their row and their heading.
function settingOf(item) {
  if (!item) return { path: performance.getEntriesByType("navigation")[0]?.name.split("#")[0] };
  if (item.setting) return item.setting;
  const [{ element }, outer] = [item, settingOf(item.parent)];
  const heading = element.querySelector("h1, h2, h3, h4, h5, h6")?.textContent;
  const isFixture = outer.isFixture || element.matches(FIXTURES);
  return (item.setting = {
    path: digest(outer.path, ...tellingAttributes(element, item.names)),
    record: element.matches(RECORDS) ? item : outer.record,
    // A count, as in "Inbox (3)", changes while the view stays the same.
    heading: isFixture ? "" : (heading?.replace(/\(\d+\)/, "") ?? outer.heading),
    isFixture,
  });
}

// The few words that a control stands beside, such as a dialog's question. A whole page's are not.
function captionOf(item, total) {
  let box = item.parent;
  while (box && !box.holdsLooseText) box = box.parent;
  if (!box || box.element.matches("html, body")) return "";
  const words = (box.words ??= squeeze(wordsIn(box)));
  if (words.length > MAX_CAPTION_CHARS) return "";
  if (box.holdsOperable < total || box.element.matches(POPUPS)) return words;
  return box.rect.height <= 2 * item.rect.height ? words.replace(/\d+/g, "") : "";
}

const holdsAValue = (item) => "editable" in item.attrs || /^(input|select|textarea)$/.test(item.tag);
const lookAround = (item, outer) => lookOf(outer, holdsAValue(item) ? "look" : "filled");

function signatureOf(item, total) {
  const element = item.standsFor ?? item.element;
  const value = element.matches("button, [type=checkbox], [type=radio]") && element.value;
  const own = digest(item.tag, value, item.operable && lookOf(item), ...tellingAttributes(element));
  // A link that leads somewhere is the same on every page.
  const leads = item.tag === "a" && /^(?!#|javascript:)./.test(element.getAttribute("href") ?? "");
  if (leads) return digest(own, element.href);
  const { path, record, heading } = settingOf(item.parent);
  return digest(own, path, heading, record ? lookAround(item, record) : captionOf(item, total));
}

// Twins are told apart by all that lies around each alone, and then by their place among the rest.
function tellApart(twins) {
  const held = new Map();
  for (const twin of twins) {
    for (let item = twin; item; item = item.parent) held.set(item, (held.get(item) ?? 0) + 1);
  }
  for (const twin of twins) {
    twin.branch = twin;
    while (held.get(twin.branch.parent) === 1) twin.branch = twin.branch.parent;
    twin.signature = digest(twin.signature, lookAround(twin, twin.branch));
  }
  for (const twin of sharingSignatures(twins).flat()) {
    const { element, parent = twin } = twin.branch;
    const place = Array.prototype.indexOf.call(element.parentNode.children, element);
    twin.signature = digest(twin.signature, place, twins.indexOf(twin), lookOf(parent));
  }
}

const sharingSignatures = (items) =>
  [...Map.groupBy(items, (item) => item.signature).values()].filter((group) => group.length > 1);

// Sets each item's `id`. Returns the next free number, and the signatures that are news to Python.
function giveIds(items, nextNumber) {
  for (const item of items) item.signature = signatureOf(item, items.length);
  sharingSignatures(items).forEach(tellApart);
  shownControls = new WeakSet(items.map((item) => item.field ?? item.element));
  const signatures = {};
  for (const item of items) {
    const element = item.standsFor ?? item.element;
    const [own, left] = [idOfElement.get(element), idOfSignature.get(item.signature)];
    if (own && liveElement(own) === element) item.id = own;
    else item.id = left && !liveElement(left) ? left : lettersOf(nextNumber++);
    idOfElement.set(element, item.id);
    if (liveElement(item.id) !== element) elementOfId.set(item.id, new WeakRef(element));
    if (item.id !== left) idOfSignature.set(item.signature, (signatures[item.signature] = item.id));
  }
  return { nextNumber, signatures };
}
