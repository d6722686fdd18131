// Which pane a person would scroll, and by how much.

const SCROLLING = /auto|scroll/;
const MAX_SCROLL_FRAMES = 4;
const MAX_ROW_PIXELS = 120;
const MAX_TRUE_LENGTH = 500000; // Editors give their content an arbitrary, huge size.
const MAX_LAYERS_OF_CONTENT = 20;
const MAX_EXTRA_TURNS = 15;
let plannedWheel = null;
const MIN_DOCUMENT_OVERFLOW = 48; // Many pages overflow by a stray margin.
const wheelPanes = new WeakSet();
let restingPoint = null;
let hoveredElement = null;
let currentPane = null;

const isViewportBody = (element) =>
  element === document.body && getComputedStyle(document.documentElement).overflow === "visible";

const isPane = (element, style) =>
  SCROLLING.test(style.overflowY) &&
  element.scrollHeight > element.clientHeight + 4 &&
  element.clientHeight > 0 &&
  element !== document.documentElement &&
  !isViewportBody(element);

function scrollLabel(pane, sideways) {
  const [scrolled, height] = screensScrolled(pane, sideways);
  return `${Number(scrolled.toFixed(1))}/${height.toFixed(1)}`;
}

function documentScrolls() {
  const root = document.scrollingElement;
  if (!root || root.scrollHeight <= root.clientHeight + 4) return false;
  const source = document.body && isViewportBody(document.body) ? document.body : root;
  return !/hidden|clip/.test(getComputedStyle(source).overflowY);
}

// The pane that the pointer was put on wins, then one in a dialog, then the largest. The document
// counts for half its size, so that a pane which fills most of the window beats it.
function choosePane(items, pointer) {
  const root = document.scrollingElement ?? document.documentElement;
  const hovered = pointer && holds(view.clip, pointer) ? elementAt(pointer) : null;
  restingPoint = hovered ? pointer : null;
  let best = { element: root, area: areaOf(view.clip), weight: documentScrolls() ? areaOf(view.clip) / 2 : 0 };
  if (hovered && best.weight && window !== top) best.weight = 1e9;
  for (const { element, rect, clip } of items) {
    if (!findClickPoint(element, clip, false).point) continue;
    const shown = intersect(rect, intersect(clip, view.clip));
    const floats = closest(element, (node) => getComputedStyle(node).position === "fixed");
    const inDialog = floats && holds(floats.getBoundingClientRect(), centreOf(view.clip));
    let weight = areaOf(shown) + (inDialog ? 1e8 : 0);
    if (hovered && contains(element, hovered)) weight = 2e9 - areaOf(shown);
    if (weight > best.weight) best = { element, area: areaOf(shown), weight };
  }
  currentPane = best.element;
  const { element, area, weight } = best;
  return { area, weight, position: root ? screensScrolled(element) : [0, 1] };
}

// One screen, less the bars that stay put: what lies under them has not been seen.
function screenStep(pane, shown, direction) {
  let [header, footer] = [0, 0];
  for (const { element, rect } of layersInView()) {
    const isBar = rect.width > widthOf(shown) / 2 && rect.height < heightOf(shown) / 3;
    if (!isBar || contains(element, pane) || !overlaps(rect, shown)) continue;
    if (!/fixed|sticky/.test(getComputedStyle(element).position)) continue;
    if (centreOf(rect).y < centreOf(shown).y) header = Math.max(header, rect.bottom - shown.top);
    else footer = Math.max(footer, shown.bottom - rect.top);
  }
  const bottom = shown.bottom - footer;
  const step = bottom - shown.top - header - (direction === "down" ? cutRowHeight(pane, shown, bottom) : 0);
  return Math.max(step, heightOf(shown) / 3);
}

// How much shows of a row that the bottom edge cuts. It stays in view, so that it is seen whole.
function cutRowHeight(pane, shown, bottom) {
  let height = 0;
  let node = elementAt({ x: centreOf(shown).x, y: bottom - 1 });
  for (; node && node !== pane && contains(pane, node); node = parentOf(node)) {
    const rect = node.getBoundingClientRect();
    if (heightOf(rect) > Math.min(heightOf(shown) / 2, MAX_ROW_PIXELS)) break;
    if (rect.bottom > bottom + 1) height = bottom - rect.top;
  }
  return height;
}

let plannedScroll = null;

const scrollsSideways = (element, style) =>
  SCROLLING.test(style.overflowX) &&
  element.scrollWidth > element.clientWidth + 4 &&
  element.clientWidth > 0 &&
  element !== document.documentElement &&
  !isViewportBody(element);

function documentScrollsSideways() {
  const root = document.scrollingElement;
  if (!root || root.scrollWidth <= root.clientWidth + MIN_DOCUMENT_OVERFLOW) return false;
  const source = document.body && isViewportBody(document.body) ? document.body : root;
  return !/hidden|clip/.test(getComputedStyle(source).overflowX);
}

// The element if it scrolls sideways. The body stands for the document.
function widePaneOf(element, style) {
  if (scrollsSideways(element, style)) return element;
  return element === document.body && documentScrollsSideways() ? document.scrollingElement : null;
}

// How far a pane is from its top or left end, how far it can go, and its own number for that end.
function scrollRange(pane, sideways) {
  const style = getComputedStyle(pane);
  const flow = style.display.endsWith("flex") ? style.flexDirection : "";
  const reversed = sideways
    ? (style.direction === "rtl") !== (flow === "row-reverse")
    : flow === "column-reverse";
  const position = sideways ? pane.scrollLeft : pane.scrollTop;
  const room = sideways
    ? pane.scrollWidth - pane.clientWidth
    : pane.scrollHeight - pane.clientHeight;
  const start = reversed || position < 0 ? -room : 0;
  if (sideways || !wheelPanes.has(pane)) return { offset: position - start, room, start };
  return wheeledRange(pane);
}

// A wheel handler may move the content itself, and leave `scrollTop` at zero.
function wheeledRange(pane) {
  const content = [...pane.querySelectorAll(":scope > *, :scope > * > :first-child")];
  const rects = content
    .slice(0, MAX_LAYERS_OF_CONTENT)
    .map((node) => node.getBoundingClientRect())
    .filter((rect) => areaOf(rect) && rect.height < MAX_TRUE_LENGTH);
  const { top } = pane.getBoundingClientRect();
  const offset = Math.max(pane.scrollTop, ...rects.map((rect) => top - rect.top));
  const length = Math.max(pane.scrollHeight, ...rects.map((rect) => rect.bottom - top + offset));
  return { offset, room: length - pane.clientHeight, start: 0 };
}

function screensScrolled(pane, sideways) {
  const { offset, room } = scrollRange(pane, sideways);
  const screen = Math.max(sideways ? pane.clientWidth : pane.clientHeight, 1);
  return [offset / screen, room / screen + 1];
}

// `nearWheel`: the element or its parent has a wheel handler.
function describePane(item, style, nearWheel) {
  const { element, tag, attrs } = item;
  if (tag === "select" || tag === "input" || tag === "html") return;
  const clipsRows = nearWheel && /hidden|clip/.test(style.overflowY) && element.clientHeight > 0;
  if (clipsRows && wheeledRange(element).room > 4) wheelPanes.add(element);
  else if (nearWheel) wheelPanes.delete(element);
  if (isPane(element, style) || wheelPanes.has(element)) attrs.scroll = scrollLabel(element, false);
  const wide = widePaneOf(element, style);
  if (wide) attrs.scroll_x = scrollLabel(wide, true);
}

// The element whose handler gets the wheel at this one, unless a true pane comes first.
function wheelListenerAround(element) {
  const listens = (node) =>
    wheelPanes.has(node) || probe(node) & WHEEL || node.hasAttribute("onwheel");
  const scrolls = (node) => isPane(node, getComputedStyle(node));
  const found = closest(
    element,
    (node) => node === document.body || scrolls(node) || listens(node),
  );
  return found && found !== document.body && !scrolls(found) ? found : null;
}

// A handler decides how far its content moves, so there is no offset to land on and no known end.
function planWheel(listener, direction) {
  const shown = intersect(listener.getBoundingClientRect(), view.clip);
  const resting = restingPoint && holds(shown, restingPoint) ? restingPoint : null;
  const point = resting ?? findClickPoint(listener, view.clip, false).point ?? centreOf(shown);
  const sign = direction === "up" || direction === "left" ? -1 : 1;
  const sideways = direction === "left" || direction === "right";
  const size =
    sign * Math.round(sideways ? widthOf(shown) : screenStep(listener, shown, direction));
  plannedScroll = null;
  plannedWheel = { listener, size, from: scrollRange(listener, sideways).offset, sideways };
  return { point, delta: sideways ? [size, 0] : [0, size], handled: true };
}

// Some handlers move a few lines at each turn, however large. How many more turns make a screen.
async function turnsLeft() {
  await nextFrame();
  const { listener, size, from, sideways } = plannedWheel;
  const moved = Math.abs(scrollRange(listener, sideways).offset - from);
  const isGliding = await nextFrame().then(
    () => Math.abs(scrollRange(listener, sideways).offset - from) !== moved,
  );
  return moved < 1 || isGliding
    ? 0
    : Math.min(Math.max(Math.floor(Math.abs(size) / moved) - 1, 0), MAX_EXTRA_TURNS);
}

function isAtEnd(pane, direction) {
  const { offset, room } = scrollRange(pane, direction === "left" || direction === "right");
  return direction === "up" || direction === "left" ? offset < 1 : offset > room - 1;
}

// Where to turn the wheel, and how far. With no id, the pane is that of the last observation.
function planScroll(id, direction) {
  const start = id ? elementFor(id) : restingPoint && elementAt(restingPoint);
  const vertical = direction === "up" || direction === "down";
  // The paper's actions go only up and down. A pane that was itself hovered then goes on sideways.
  const pane = !id && start && contains(hoveredElement, start) ? hoveredElement : null;
  const wide = pane && widePaneOf(pane, getComputedStyle(pane));
  if (wide) {
    const onward = direction === "down" ? "right" : "left";
    const blocked =
      (wide === pane && !isPane(pane, getComputedStyle(pane))) || isAtEnd(wide, direction);
    if (blocked && !isAtEnd(wide, onward)) return planNativeScroll(idOfElement.get(pane), onward);
  }
  const across =
    !vertical && closest(start, (node) => scrollsSideways(node, getComputedStyle(node)));
  const listener = start
    ? !across && wheelListenerAround(start)
    : wheelPanes.has(currentPane) && currentPane;
  return listener ? planWheel(listener, direction) : planNativeScroll(id, direction);
}

function planNativeScroll(id, direction) {
  const sideways = direction === "left" || direction === "right";
  const root = document.scrollingElement ?? document.documentElement;
  const scrolls = (node) =>
    sideways
      ? SCROLLING.test(getComputedStyle(node).overflowX) && node.scrollWidth > node.clientWidth
      : isPane(node, getComputedStyle(node));
  const own = id ? closest(elementFor(id), scrolls) : currentPane;
  const pane = own?.isConnected ? own : root;
  const shown = pane === root ? view.clip : intersect(pane.getBoundingClientRect(), view.clip);
  const size = sideways ? widthOf(shown) : screenStep(pane, shown, direction);
  const wanted = Math.round(direction === "up" || direction === "left" ? -size : size);
  const axis = sideways ? "scrollLeft" : "scrollTop";
  const { start, room } = scrollRange(pane, sideways);
  const goal = Math.min(Math.max(pane[axis] + wanted, start), start + room);
  // A page with nothing to scroll may still answer the wheel, as slide shows and maps do.
  const inert = pane === root && !sideways && !documentScrolls();
  const delta = inert ? wanted : goal - pane[axis];
  const end = sideways ? `${direction} edge` : wanted < 0 ? "top" : "bottom";
  if (Math.abs(delta) < 1) throw new Refusal(`Already at the ${end}.`);
  plannedScroll = inert ? null : { pane, axis, from: pane[axis], goal };
  return { point: wheelPoint(pane, root, shown, scrolls), delta: sideways ? [delta, 0] : [0, delta] };
}

// A point where the wheel moves this pane and not one inside it, if there is one.
function wheelPoint(pane, root, shown, scrolls) {
  const hovered = restingPoint && elementAt(restingPoint);
  const isFrame = hovered?.matches("iframe, frame");
  if (hovered && !isFrame && (closest(hovered, scrolls) ?? root) === pane) return restingPoint;
  for (const across of [0.5, 0.97, 0.03]) {
    for (const down of [0.5, 0.25, 0.75]) {
      const x = shown.left + widthOf(shown) * across;
      const y = shown.top + heightOf(shown) * down;
      const hit = elementAt({ x, y });
      const absorbs = (node) =>
        scrolls(node) || node.matches("iframe, frame, canvas, select, input, textarea");
      if (hit && (closest(hit, absorbs) ?? root) === pane) return { x, y };
    }
  }
  return null;
}

// The page learns of a turn of the wheel at the next frame, and tells its listeners at the one after.
const wheelTurned = () => nextFrame().then(nextFrame);

// The wheel scrolls on another thread. Wait for it, then land on the exact offset.
async function finishScroll(wheeled) {
  if (!plannedScroll) return;
  const { pane, axis, from, goal } = plannedScroll;
  for (let frames = 0; wheeled && pane[axis] === from && frames < MAX_SCROLL_FRAMES; frames++) {
    await nextFrame();
  }
  if (Math.abs(pane[axis] - goal) < 1 || (wheeled && pane[axis] !== from)) return;
  pane.scrollTo({ [axis === "scrollTop" ? "top" : "left"]: goal, behavior: "instant" });
  await nextFrame();
}
