// What the controls that we draw ourselves need from the page: see browser/native.

const BAR_PIXELS = 6;
const GRIP_PIXELS = 12;
const MAX_SUGGESTIONS = 200;
// The control whose popup is open, or was last, and its value when that opened.
let picking = null;
let panesWithBars = [];

const placeOf = (rect) => [rect.left, rect.top, widthOf(rect), heightOf(rect)];
const isListBox = (element) => element.localName === "select" && (element.multiple || element.size > 1);

function describeNative(walk, request) {
  const items = request.drawn ? [...walk.itemOf.values()].filter((item) => item.shown) : [];
  return {
    isSteady: request.screenshot && isSteady(),
    popup: request.popups ? describePopup(request) : null,
    scrollbars: request.drawn ? scrollbarsOf(items) : [],
    options: items.filter((item) => isListBox(item.element)).flatMap(optionsInView),
  };
}

function optionsInView({ element, clip }) {
  const shown = intersect(intersect(element.getBoundingClientRect(), clip), view.screen);
  return [...namesOfOptions(element)]
    .map(([option, name]) => [name, option.getBoundingClientRect()])
    .filter(([, rect]) => areaOf(rect) && holds(shown, centreOf(rect)))
    .map(([name, rect]) => [name, placeOf(rect)]);
}

// Popups

// The control for which Chromium has opened a window. A styled select's list is part of the page.
function openedControl() {
  if (!CSS.supports("selector(:open)")) return null;
  const roots = new Set([focusedElement()?.getRootNode() ?? document, document]);
  const open = [...roots].flatMap((root) => [...root.querySelectorAll("input:open, select:open")]);
  const hasWindow = (control) =>
    control.type === "select-one"
      ? getComputedStyle(control, "::picker(select)").appearance !== "base-select"
      : control.type in PICKER_FORMATS;
  return open.find(hasWindow) ?? null;
}

const originalHasClosed = () => nextFrame().then(() => !openedControl());

function describePopup({ popupIsOpen, pointer }) {
  const [opened, focused] = [openedControl(), focusedElement()];
  const suggests = focused?.list && takesKeys(focused) && !focused.readOnly;
  const stays = popupIsOpen && picking?.control.checkVisibility() && !takesKeys(picking.control);
  if (opened || !stays) {
    const control = opened ?? (suggests && focused);
    picking = control ? { control, initial: control.value } : null;
  }
  const bubble = complaintNow() && { kind: "tooltip", text: focused.validationMessage };
  const content = picking ? contentFor(picking.control) : bubble || (pointer && tooltipAt(pointer));
  if (!content || content.rows?.length === 0) return null;
  return { box: placeOf((picking?.control ?? focused ?? document.documentElement).getBoundingClientRect()), isNew: !!opened, ...content };
}

function tooltipAt(pointer) {
  const hit = holds(view.screen, pointer) ? elementAt(pointer) : null;
  const text = closest(hit, (node) => node.hasAttribute("title"))?.getAttribute("title").trim();
  return text && !hit.matches("iframe, frame") && { kind: "tooltip", text, box: [pointer.x, pointer.y, 0, 20] };
}

function contentFor(control) {
  const { type: kind, value } = control;
  if (kind === "select-one") return { kind, value: String(control.selectedIndex), rows: rowsOf(control) };
  if (kind === "color") return { kind, value };
  if (takesKeys(control)) return { kind: "datalist", rows: suggestionsFor(control) };
  const names = (style, count, dateOf) =>
    Array.from({ length: count }, (_, n) => dateOf(n).toLocaleDateString(undefined, style));
  const momentOf = (text) => {
    const field = Object.assign(document.createElement("input"), { type: kind, value: text });
    return field.valueAsDate?.getTime() ?? field.valueAsNumber;
  };
  return {
    kind, value,
    moments: [value, control.min, control.max].map(momentOf),
    months: names({ month: "long" }, 12, (n) => new Date(2023, n)),
    weekdays: names({ weekday: "narrow" }, 7, (n) => new Date(2023, 0, n + 1)),
  };
}

// Each is the arguments of a `Row` in popups.py.
function rowsOf(select) {
  const names = namesOfOptions(select);
  const isDrawn = (node) => !node || getComputedStyle(node).display !== "none";
  const options = shownOptions(select).filter((option) => isDrawn(option) && isDrawn(groupOf(option)));
  return options.flatMap((option, n) => {
    const group = groupOf(option);
    const row = [names.get(option), option.matches(":disabled") ? null : String(option.index), false, !!group];
    return group && (!n || groupOf(options[n - 1]) !== group) ? [[group.label, null, true], row] : [row];
  });
}

function suggestionsFor(field) {
  const texts = ({ value, label }) => (label && label !== value ? `${value} – ${label}` : value);
  return [...field.list.options]
    .filter((option) => option.value && !option.disabled)
    .map((option) => [texts(option), option.value])
    .filter(([text]) => text.toLowerCase().includes(field.value.trim().toLowerCase()))
    .slice(0, MAX_SUGGESTIONS);
}

// Gives the control what was chosen. For a select, returns the key that is to take the last step.
function pick(value, isFinal) {
  if (!picking?.control.isConnected) throw new Refusal("That popup's field is no longer on the page.");
  const { control, initial } = picking;
  if (control.localName === "select") {
    if (control.selectedIndex === Number(value)) return null;
    const key = planChoice(control, Number(value));
    const once = { capture: true, signal: plannedChoice.ended.signal };
    // The agent has pressed no such key.
    for (const type of ["keydown", "keyup"]) addEventListener(type, (event) => event.stopImmediatePropagation(), once);
    return key;
  }
  if (control.value !== value) {
    control.value = value;
    control.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  }
  if (isFinal && value !== initial) control.dispatchEvent(new Event("change", { bubbles: true }));
  return null;
}

// A click in a select's list ends on the select itself.
function endClickInList() {
  for (const type of picking?.control.localName === "select" ? ["mouseup", "click"] : []) {
    picking.control.dispatchEvent(new MouseEvent(type, { bubbles: true, composed: true }));
  }
}

// Holding still for a screenshot. Animations of our own cover the page's, which run on untouched.

const STILL_MILLISECONDS = 600000;
const steadied = new WeakSet();
let stills = [];

// Stops the caret's blinking for good. True if that may change what shows.
function steadyCaret() {
  const root = document.documentElement;
  if (!root || steadied.has(root)) return false;
  steadied.add(root);
  root.animate({ caretAnimation: ["manual", "manual"] }, { fill: "forwards" });
  return takesKeys(focusedElement() ?? root);
}

// Chromium's bubble about an invalid field fades in and out by the clock, so we draw our own.
const BUBBLE_FADES_MILLISECONDS = 200;
const complaints = new WeakMap();
const noteComplaint = (event) => complaints.set(event.target, event);
let hiddenComplaint;

function complaintNow() {
  const complaint = complaints.get(focusedElement());
  return complaint?.defaultPrevented || !focusedElement()?.validationMessage ? undefined : complaint;
}

// It goes once its field has been out of sight for a frame.
async function hideBubble() {
  const vanishing = focusedElement().animate({ scale: [0, 0] }, STILL_MILLISECONDS);
  await nextFrame().then(nextFrame);
  vanishing.cancel();
  await new Promise((resolve) => setTimeout(resolve, BUBBLE_FADES_MILLISECONDS));
}

const hasNewBubble = () => ![undefined, hiddenComplaint].includes(complaintNow());

function isSteady() {
  const trees = treesIn(document);
  for (const tree of trees) tree.addEventListener("invalid", noteComplaint, true);
  return !steadyCaret() && !hasNewBubble() && !movingAnimations(trees).length && !waitingBars().length;
}

const waitingBars = () => document.querySelectorAll("progress:indeterminate");
const movingAnimations = (trees) =>
  trees
    .flatMap((tree) => tree.getAnimations())
    .filter((each) => each.playState === "running" && each.timeline === document.timeline);

// A spinner shows its start, a move its end, and a message that comes and goes its middle.
function stillOf(animation) {
  const { target, pseudoElement } = animation.effect;
  const { endTime, fill, direction } = animation.effect.getComputedTiming();
  const stays = animation instanceof CSSTransition || /forwards|both/.test(fill);
  const at = endTime === Infinity ? 0 : stays ? Number(direction !== "reverse") : 0.5;
  const timing = { pseudoElement, duration: STILL_MILLISECONDS, easing: `linear(${at}, ${at})` };
  return target?.animate(animation.effect.getKeyframes(), timing);
}

async function holdStill() {
  steadyCaret();
  if (hasNewBubble()) {
    hiddenComplaint = complaintNow();
    await hideBubble();
  }
  const plain = (bar) => bar.animate({ appearance: ["none", "none"] }, STILL_MILLISECONDS);
  stills = [...movingAnimations(treesIn(document)).map(stillOf), ...[...waitingBars()].map(plain)];
  if (stills.length) await nextFrame().then(nextFrame);
}

const letGo = () => stills.splice(0).forEach((still) => still?.cancel());

// Scrollbars

// Each is its pane's number, and then the fields of a `Scrollbar` in widgets.py.
function scrollbarsOf(items) {
  const root = document.scrollingElement;
  const panes = root ? [[root, view.screen, documentScrolls(), documentScrollsSideways()]] : [];
  for (const { element, rect, clip, attrs } of items) {
    const down = isListBox(element) || (attrs.scroll && !wheelPanes.has(element));
    const across = attrs.scroll_x && !isViewportBody(element);
    const [left, top] = [rect.left + element.clientLeft, rect.top + element.clientTop];
    if (!down && !across) continue;
    const inner = box(left, top, left + element.clientWidth, top + element.clientHeight);
    panes.push([element, intersect(inner, intersect(clip, view.screen)), down, across]);
  }
  panesWithBars = panes.map(([pane]) => pane);
  return panes.flatMap(([pane, shown, down, across], number) =>
    [down && barOf(pane, shown, false), across && barOf(pane, shown, true)]
      .filter(Boolean)
      .map((bar) => [number, ...bar]),
  );
}

function barOf(pane, shown, sideways) {
  const { resize, scrollbarWidth } = getComputedStyle(pane);
  const isHidden = scrollbarWidth === "none" || getComputedStyle(pane, "::-webkit-scrollbar").display === "none";
  const [left, top, right, bottom] = [shown.left, shown.top, shown.right, shown.bottom].map(Math.round);
  const grip = resize === "none" ? 0 : GRIP_PIXELS;
  const track = sideways
    ? box(left, bottom - BAR_PIXELS, right - Math.max(grip, BAR_PIXELS), bottom)
    : box(right - BAR_PIXELS, top, right, bottom - grip);
  const { offset, room } = scrollRange(pane, sideways);
  if (isHidden || room < 1 || !areaOf(track) || !areaOf(shown)) return null;
  const centre = centreOf(track);
  const isOnTop = pane === document.scrollingElement || contains(pane, elementAt(centre));
  if (!isOnTop || view.covers.some((cover) => holds(cover, centre))) return null;
  return [placeOf(track), sideways, offset, room, sideways ? pane.clientWidth : pane.clientHeight];
}

async function scrollPane(number, sideways, offset) {
  const pane = panesWithBars[number];
  if (!pane?.isConnected) throw new Refusal("That scrollbar is no longer on the page.");
  const goal = Math.round(scrollRange(pane, sideways).start + offset);
  pane.scrollTo({ [sideways ? "left" : "top"]: goal, behavior: "instant" });
  await nextFrame();
}

const nativeMethods = { originalHasClosed, pick, endClickInList, scrollPane, holdStill, letGo };
