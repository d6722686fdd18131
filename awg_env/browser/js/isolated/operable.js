// Which elements get an id.

// The first four match listeners.js.
const CLICK = 1, PRESS = 2, HOVER = 4, DELEGATES = 8, POINTER = 16, CONTROL = 32;
const CONTROL_TAGS = new Set(["button", "input", "select", "textarea", "summary"]);
const OPERABLE_ROLES = new Set([
  "button", "link", "checkbox", "radio", "switch", "tab", "option", "treeitem",
  "menuitem", "menuitemcheckbox", "menuitemradio",
  "combobox", "textbox", "searchbox", "slider", "spinbutton",
]);
const GROUPING_ROLES = /dialog|^(menu|menubar|tablist|tabpanel|toolbar|tree|group|main)$/;
const MAX_TARGETS_IN_A_TARGET = 15;
const GRABBING_CURSORS = new Set(["pointer", "grab", "move"]);

const isEditingHost = (element) =>
  (element.isContentEditable && !element.parentElement?.isContentEditable) ||
  (revised && !!element.editContext);

const isDisabled = (element) => fieldBehind(element).matches(":disabled, [aria-disabled=true]");

const isNativeControl = (element, tag) =>
  CONTROL_TAGS.has(tag) ||
  (tag === "a" && element.hasAttribute("href")) ||
  ((tag === "video" || tag === "audio") && element.controls);

// Menus that open by CSS alone: the selector before ":hover" in a rule that reveals something.
const hoverSelectorsOfSheet = new Map();
function hoverSelectors(rules, found = []) {
  for (const rule of rules) {
    if (!rule.selectorText) hoverSelectors(rule.cssRules ?? [], found);
    else if (rule.selectorText.includes(":hover")) {
      const { display, visibility, opacity } = rule.style;
      if (!(display && display !== "none") && visibility !== "visible" && opacity !== "1") continue;
      for (const selector of rule.selectorText.split(",")) {
        const trigger = /^(.*[^\s>+~(]):hover[\s>+~]/.exec(selector)?.[1];
        if (trigger && CSS.supports(`selector(${trigger})`)) found.push(trigger);
      }
    }
  }
  return found;
}

function hoverTriggers() {
  const selectors = [];
  for (const sheet of document.styleSheets) {
    try {
      const key = `${sheet.href} ${sheet.cssRules.length}`;
      const known = hoverSelectorsOfSheet.get(key) ?? hoverSelectors(sheet.cssRules);
      if (sheet.href) hoverSelectorsOfSheet.set(key, known);
      selectors.push(...known);
    } catch {
      // A sheet from another origin cannot be read.
    }
  }
  return selectors.join(",");
}

// Why an element might be operable, as flags. `decideOperable` has the last word.
function cluesOf(element, tag, heard, cursor, parentCursor, triggers) {
  let clues = heard & HANDLER_FLAGS;
  if (tag === "body" || tag === "html") return isEditingHost(element) ? CONTROL : 0;
  if (isNativeControl(element, tag) || isEditingHost(element)) return clues | CONTROL;
  if (OPERABLE_ROLES.has(element.getAttribute("role"))) return clues | CONTROL;
  for (const name of element.getAttributeNames()) {
    if (name === "onclick" || name === "ondblclick") clues |= CLICK;
    else if (name === "onmousedown" || name === "onmouseup") clues |= PRESS;
    else if (name === "onmouseover" || name === "onmouseenter") clues |= HOVER;
    else if (name === "draggable" && element.draggable) clues |= PRESS;
  }
  if (cursor !== parentCursor && GRABBING_CURSORS.has(cursor)) clues |= POINTER;
  if (triggers && element.matches(triggers)) clues |= HOVER;
  return clues;
}

const isItem = (child) => typeof child !== "string";
const hasWords = (child) => !isItem(child) && /\S/.test(child);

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
  if (item.holdsOperable && GROUPING_ROLES.test(item.element.getAttribute("role"))) return false;
  if (revised && clues & CONTROL && isAriaSlider(item.element)) {
    withdrawIds(item);
    return true;
  }
  if (item.hints & AIMS && item.attrs.role === "combobox") serveParts(item, 0, true);
  if (clues & CONTROL) return isNativeControl(item.element, item.tag) || !yieldsToChild(item);
  if (revised) return !!(clues | item.hints) && decideDelegator(item, insideControl);
  if (!clues || (insideControl && !(clues & CLICK))) return false;
  if (clues & DELEGATES && !(clues & POINTER) && item.holdsOperable) return false;
  const rows = clues & CLICK && !insideControl && delegatedRows(item);
  if (rows) {
    for (const row of rows) {
      if (row.operable || (row.holdsOperable && !row.holdsLooseText)) continue;
      item.holdsOperable++;
      makeOperable(row);
    }
    item.holdsLooseText = false;
    return false;
  }
  const fillsView = areaOf(intersect(item.rect, view.clip)) > (innerWidth * innerHeight) / 2;
  if (!item.holdsOperable) return !(fillsView && item.holdsLooseText && !(clues & POINTER));
  const isPanel = item.holdsOperable > MAX_TARGETS_IN_A_TARGET && !(clues & POINTER);
  return item.holdsLooseText && !fillsView && !isPanel && clues !== PRESS;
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
