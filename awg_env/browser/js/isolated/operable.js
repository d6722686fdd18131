// Which elements get an id.

// The first four match listeners.js.
const CLICK = 1, PRESS = 2, HOVER = 4, DELEGATES = 8, POINTER = 16, CONTROL = 32;
// What listeners.js knows beyond `cluesOf`'s flags. None makes an element operable by itself.
const AIMS = 64, WHEEL = 128, MENU = 256, MOVE = 512, IDLE = 1024, LISTENS = 2048;
const KEYS = 4096, CUTS = 8192, FOCUS = 16384;
const CONTROL_TAGS = new Set(["button", "input", "select", "textarea", "summary"]);
const OPERABLE_ROLES = new Set([
  "button", "link", "checkbox", "radio", "switch", "tab", "option", "treeitem",
  "menuitem", "menuitemcheckbox", "menuitemradio",
  "combobox", "textbox", "searchbox", "slider", "spinbutton",
]);
const GROUPING_ROLES = /dialog|^(menu|menubar|tablist|tabpanel|toolbar|tree|group|main)$/;
const MAX_TARGETS_IN_A_TARGET = 15;
const OPERATING_CURSORS = /(^|, )(pointer|grab|move|all-scroll|zoom-in|zoom-out|copy|cell)$/;

const isEditingHost = (element) =>
  (element.isContentEditable && !element.parentElement?.isContentEditable) || !!element.editContext;

const isDisabled = (element) => fieldBehind(element).matches(":disabled, [aria-disabled=true]");

const isNativeControl = (element, tag) =>
  CONTROL_TAGS.has(tag) ||
  (tag === "a" && element.hasAttribute("href")) ||
  ((tag === "video" || tag === "audio") && element.controls);

// Why an element might be operable, as flags. `decideOperable` has the last word.
function cluesOf({ element, tag, names, role, cursor, editable }, heard, parentCursor, findings) {
  let clues = heard & HANDLER_FLAGS;
  if (tag === "body" || tag === "html") return editable ? CONTROL : 0;
  if (isNativeControl(element, tag) || editable || OPERABLE_ROLES.has(role)) return clues | CONTROL;
  for (const name of names) {
    if (name === "onclick" || name === "ondblclick") clues |= CLICK;
    else if (name === "onmousedown" || name === "onmouseup") clues |= PRESS;
    else if (name === "onmouseover" || name === "onmouseenter") clues |= HOVER;
    else if (name === "draggable" && element.draggable) clues |= PRESS;
  }
  if (cursor !== parentCursor && OPERATING_CURSORS.test(cursor)) clues |= POINTER;
  return clues | cluesInSheets(element, findings);
}

const isItem = (child) => typeof child !== "string";
const hasWords = (child) => child !== " " && !isItem(child) && /\S/.test(child);

// The like children of a container with one click handler: that handler tells them apart.
function delegatedRows(item) {
  if (item.children.some(hasWords)) return null;
  const rows = item.children.filter(isItem);
  if (rows.length === 1) return rows[0].operable ? null : delegatedRows(rows[0]);
  const alike = (row) =>
    row.tag === rows[0].tag && row.element.classList[0] === rows[0].element.classList[0];
  // A row of cells, or a card of classless parts, is one thing.
  const listed = /^(li|tr)$/.test(rows[0]?.tag) || !(item.clues & POINTER || item.tag === "tr");
  return rows.length > 1 && listed && rows.every(alike) ? rows : null;
}

// Called once the children are decided. A handler on a container seldom makes it a target.
function decideOperable(item, insideControl) {
  const { clues } = item;
  if (item.holdsOperable && item.role && GROUPING_ROLES.test(item.role)) return false;
  if (clues & CONTROL && item.role && isAriaSlider(item.element)) {
    withdrawIds(item);
    return true;
  }
  if (item.hints & AIMS && item.attrs.role === "combobox") serveParts(item, 0, true);
  if (clues & CONTROL) return isNativeControl(item.element, item.tag) || !yieldsToChild(item);
  if (clues | item.hints && decideDelegator(item, insideControl)) return true;
  // A heading is focusable so that a script can move a screen reader there.
  return item.takesKeys && !item.holdsOperable && !insideControl && !/^h\d$/.test(item.tag);
}

// <li role=tab><a>…</a></li> is one target: the link, with the tab's state.
function yieldsToChild(item) {
  const inner = item.children.filter(isItem);
  if (item.holdsLooseText || inner.length !== 1 || !inner[0].operable) return false;
  const { role } = item.attrs;
  inner[0].attrs = { ...item.attrs, ...inner[0].attrs, ...(role === "combobox" && { role }) };
  item.attrs = {};
  return true;
}

function makeOperable(item) {
  const { point, blocker } = findClickPoint(item.element, intersect(item.clip, view.screen), false);
  item.point = point;
  item.operable = !!point || (wholePage && item.shown && scrollingReveals(item.element, blocker));
  item.covered = !!blocker && !item.operable;
}

// One handler on a container often serves many parts: rows, cells, options. Each part needs its
// own id, or every click would land on the middle one.

const HANDLER_FLAGS = CLICK | PRESS | HOVER | DELEGATES;
const HINT_OF_ATTRIBUTE = {
  oncontextmenu: MENU, onwheel: WHEEL, onmousemove: MOVE,
  onkeydown: KEYS, onkeypress: KEYS, onkeyup: KEYS, oncut: CUTS, onfocus: FOCUS,
};
const PART_TAGS = new Set(["li", "tr", "td", "th", "dt", "dd"]);
const PART_ROLES = /^(row|cell|listitem)$/;
const CELL_ROLES = /^(gridcell|columnheader|rowheader)$/;
const DATA_ATTRIBUTE = /^data-(?!v-|testid|slot|react)/;
const MAX_TARGETS_IN_A_PRESSED = 3;

// Many pages serve every click from the document, by a word such as "delete-row" in this attribute.
const declaredAction = (element) => /^[\w-]+$/.exec(element.getAttribute("data-action") ?? "")?.[0];

const hasData = (element) => element.getAttributeNames().some((name) => DATA_ATTRIBUTE.test(name));
const fillsTheView = (rect) =>
  areaOf(intersect(rect, view.screen)) > (innerWidth * innerHeight) / 2;

// `outer.served`: an ancestor below the body has handlers.
function reviseClues(item, outer, canRightClick) {
  const { element, tag, names, role } = item;
  if (tag === "body" || tag === "html") return;
  for (const name of names) {
    if (!name.startsWith("on")) continue;
    item.hints |= HINT_OF_ATTRIBUTE[name];
    if (name === "onpointerdown" || name === "onpointerup") item.clues |= PRESS;
    if (/\btarget\b|\(event\b/.test(element.getAttribute(name))) item.hints |= AIMS;
  }
  if (item.hints & MENU && canRightClick) item.clues |= CLICK;
  item.isGrid = role === "grid" || role === "treegrid";
  const isHeader = role === "columnheader" || role === "rowheader";
  const isCell = role === "gridcell" || (outer.inGrid && tag === "td" && !role);
  if (isCell || (isHeader && outer.served) || names.includes("aria-sort")) item.clues |= CLICK;
  if (!names.includes("tabindex")) return;
  if (outer.served && element.getAttribute("tabindex") === "0" && !role) item.clues ||= PRESS;
  // Keys reach only what takes the focus. A dialog takes it to hear Escape, and a pane to scroll.
  if (GROUPING_ROLES.test(role)) return;
  const isPart = (item.hints & KEYS || outer.hearsKeys) && !fillsTheView(item.rect) && !scrollsAtAll(element);
  item.takesKeys = isPart || (item.hints & (KEYS | FOCUS) && element.tabIndex >= 0);
}

function likeGroups(items) {
  const groups = new Map();
  for (const item of items) {
    const kind = `${item.tag} ${classesOf(item.element).find((name) => !STATE_CLASS.test(name))}`;
    if (!groups.get(kind)?.push(item)) groups.set(kind, [item]);
  }
  return [...groups.values()];
}

// A row that is chosen, or is today, has another class than its neighbours.
const looksTheSame = (a, b) => a.tag === b.tag && Math.abs(a.rect.height - b.rect.height) < 3;

// Whether like siblings are a list. `trust` is how surely the handler tells them apart, from 0 to 2.
function isList(group, parent, trust, isOnlyContent) {
  const [{ element, tag }] = group;
  if (PART_TAGS.has(tag) || PART_ROLES.test(element.getAttribute("role"))) return true;
  if (group.length < 2 || parent.children.some(hasWords) || /^(label|tbody)$/.test(tag))
    return false;
  if (group.every((member) => hasData(member.element))) return true;
  const named = element.classList.length > 0;
  if (trust === 2) return named || isOnlyContent || group.length > 2;
  return trust === 1 ? isOnlyContent || (named && group.length > 2) : named && group.length > 2;
}

// Gives ids to the lists inside an item, at any depth, and returns how many.
function serveParts(item, trust, direct) {
  const inner = item.children.filter(isItem);
  const groups = likeGroups(inner);
  const isOnlyContent = groups.length === 1 && (direct || inner.length > 3);
  const lists = groups.filter((group) => isList(group, item, trust, isOnlyContent));
  let count = 0;
  for (const group of groups) {
    const listed = lists.some(([member]) => member === group[0] || looksTheSame(member, group[0]));
    for (const part of group) {
      if (part.operable || part.covered || part.element.control) continue;
      // A row that holds lists is split in turn, and keeps an id only for words of its own.
      count += serveParts(part, listed ? Math.min(trust, 1) : trust, direct && inner.length === 1);
      if (!listed || (part.holdsOperable && !part.holdsLooseText)) continue;
      makeOperable(part);
      part.isPart = true;
      count += part.operable ? 1 : 0;
    }
  }
  if (count) {
    item.holdsOperable += count;
    item.holdsLooseText = item.children.some((child) =>
      isItem(child) ? child.holdsLooseText && !child.operable : hasWords(child),
    );
  }
  return count;
}

// A handler that looks at its target may tell unlike children apart too.
function serveEachChild(item) {
  const inner = item.children.filter(isItem);
  if (item.children.some(hasWords)) return;
  if (inner.length === 1) serveEachChild(inner[0]);
  else for (const child of inner.filter(({ holdsText }) => holdsText)) makeOperable(child);
  for (const child of inner) item.holdsOperable += child.holdsOperable + (child.operable ? 1 : 0);
  item.holdsLooseText = inner.some((child) => child.holdsLooseText && !child.operable);
}

// `decideOperable`, for an element that is not a control.
function decideDelegator(item, insideControl) {
  const { tag, hints, role } = item;
  // Frameworks put an empty handler on their roots, and pages on what a distant handler serves.
  const clues = item.clues | (hints & IDLE && !item.holdsOperable ? CLICK : 0);
  if (insideControl) return !!(clues & CLICK) && (!item.holdsOperable || item.holdsLooseText);
  if (clues & DELEGATES && !(clues & POINTER) && item.holdsOperable) return false;
  const aims = hints & AIMS;
  const large = (clues || aims) && fillsTheView(item.rect);
  const isOneThing = tag === "tr" || tag === "li" || role === "row" || CELL_ROLES.test(role);
  const watches = aims && (clues & HOVER || hints & MOVE);
  const delegates = watches || (clues & (CLICK | PRESS) && (aims || !isOneThing));
  // A handler around a whole page of controls is seldom there for the text between them.
  const isBackground =
    large && !aims && item.holdsOperable > MAX_TARGETS_IN_A_TARGET && !delegatedRows(item);
  if (delegates && !isBackground) serveParts(item, aims ? 2 : clues & POINTER ? 0 : 1, true);
  if (delegates && aims && !large && !item.holdsOperable && !(clues & POINTER))
    serveEachChild(item);
  if (!clues) return false;
  if (!item.holdsOperable) return !(large && item.holdsLooseText && !(clues & POINTER));
  if (GROUPING_ROLES.test(role) || item.isGrid || large || !item.holdsLooseText) return false;
  // Hovering on a link in a row hovers on the row too.
  if (clues === HOVER && tag === "tr") return false;
  const most = clues === PRESS ? MAX_TARGETS_IN_A_PRESSED : MAX_TARGETS_IN_A_TARGET;
  return !!(clues & POINTER) || item.holdsOperable <= most;
}
