// Scripts in this folder run in an isolated world: they share the page's DOM but none of its
// objects, so the page can neither see nor break them. This file: geometry and the flat tree.

const box = (left, top, right, bottom) => ({ left, top, right, bottom });
const widthOf = (rect) => rect.right - rect.left;
const heightOf = (rect) => rect.bottom - rect.top;
const areaOf = (rect) => Math.max(widthOf(rect), 0) * Math.max(heightOf(rect), 0);
const centreOf = (rect) => ({ x: (rect.left + rect.right) / 2, y: (rect.top + rect.bottom) / 2 });
const holds = (rect, { x, y }) =>
  x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
const overlaps = (a, b) =>
  a.left < b.right && a.right > b.left && a.top < b.bottom && a.bottom > b.top;
const intersect = (a, b) =>
  box(
    Math.max(a.left, b.left), Math.max(a.top, b.top),
    Math.min(a.right, b.right), Math.min(a.bottom, b.bottom),
  );
const classesOf = (element) => element.getAttribute("class")?.match(/[^ \t\n\f\r]+/g) ?? [];
const squeeze = (text) => (text ?? "").replace(/\s+/g, " ").trim();

// How this frame sits on the screen: the part that shows, and what outer frames lay over it.
// `clip` is what is observed, which is more than `screen` only while the whole page is read.
let view = { clip: null, screen: null, covers: [] };
function setView(outer) {
  const own = box(0, 0, innerWidth, innerHeight);
  const screen = outer ? intersect(own, outer.clip) : own;
  view = { clip: screen, screen, covers: outer?.covers ?? [] };
}

// Each observation sets this.
let wholePage = false;

// Closed shadow roots that markup made. No script can reach them, so Python hands them in.
const closedRoots = new WeakMap();
const closedSlots = new WeakMap();
const shadowOf = (element) => element.shadowRoot ?? closedRoots.get(element) ?? null;

const parentOf = (node) =>
  node.assignedSlot ?? closedSlots.get(node) ?? node.parentElement ?? node.parentNode?.host ?? null;

function childrenOf(element) {
  const shadow = shadowOf(element);
  const nodes = (!shadow && element.localName === "slot" && element.assignedNodes?.()) || [];
  for (const node of nodes) if (!node.assignedSlot) closedSlots.set(node, element);
  if (nodes.length) return nodes;
  for (let node = (shadow ?? element).firstChild; node; node = node.nextSibling) nodes.push(node);
  return nodes;
}

function contains(ancestor, node) {
  while (node && node !== ancestor) node = parentOf(node);
  return node === ancestor;
}

function closest(node, test) {
  while (node && !test(node)) node = parentOf(node);
  return node;
}

function elementAt({ x, y }) {
  let element = document.elementFromPoint(x, y);
  while (element && shadowOf(element)) {
    const inner = shadowOf(element).elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

function focusedElement() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

const sharedRange = document.createRange();
function rectsOfContents(node) {
  sharedRange.selectNodeContents(node);
  return sharedRange.getClientRects();
}

// Questions to our scripts in the page's world, which answer before `dispatchEvent` returns.
let answer;
performance.addEventListener("awg:reply", (event) => (answer = event.detail));
function ask(name, detail) {
  answer = undefined;
  performance.dispatchEvent(new CustomEvent(`awg:${name}`, { detail }));
  return answer;
}
const probeEvent = new Event("awg:probe");
function probe(target) {
  answer = 0;
  target.dispatchEvent(probeEvent);
  return answer ?? 0;
}

// An element keeps its id while it lives. Python hands out the numbers, across frames and pages.
const idOfElement = new WeakMap();
const elementOfId = new Map();

function liveElement(id) {
  const element = elementOfId.get(id)?.deref();
  return element?.isConnected && element.ownerDocument === document ? element : null;
}

// The agent's mistake, as opposed to ours. The message goes to the model.
class Refusal extends Error {}
