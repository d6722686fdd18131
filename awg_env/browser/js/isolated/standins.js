// A field that is transparent, clipped or of no size, behind a control or an editor that the page
// draws. What is drawn gets the id, and shows the field's name and state.

const MAX_STAND_IN_LEVELS = 5;
const MAX_WRAPPED_NODES = 12;
const MAX_STAND_IN_AREAS = 6;
const MAX_DRAWING_PIXELS = 80;
const MIN_FIELD_PIXELS = 5;
const DRAWN_FIELDS = "[type=checkbox], [type=radio], [type=range], [role=combobox]";
const fieldOfStandIn = new WeakMap();

const fieldBehind = (element) => fieldOfStandIn.get(element) ?? element;
const isTiny = (rect) => Math.min(rect.width, rect.height) < MIN_FIELD_PIXELS;

// Code editors and terminals draw their text, and take keys through a field that is out of sight.
function isEditorsField(field) {
  if (field.localName !== "textarea" && !(field.editContext && !field.firstChild)) return false;
  if (field.matches("[aria-hidden=true], [tabindex='-1'], [readonly]")) return false;
  const { opacity, zIndex, visibility } = getComputedStyle(field);
  const parent = parentOf(field);
  const clipped =
    getComputedStyle(parent).overflow === "hidden" && isTiny(parent.getBoundingClientRect());
  return (
    visibility === "visible" &&
    (opacity === "0" || zIndex < 0 || clipped || isTiny(field.getBoundingClientRect()))
  );
}

// Fields that are unseen although their style does not hide them. An empty search box is a sliver.
function isUnseenField(element, tag, rect) {
  if (tag !== "input") return isEditorsField(element);
  return (isTiny(rect) || rect.right + scrollX < 0) && element.matches(DRAWN_FIELDS);
}

// The one field that an unseen element is, or merely wraps.
function soleFieldIn(element) {
  const nodes = [element];
  const fields = [];
  for (const node of nodes) {
    if (nodes.length > MAX_WRAPPED_NODES || (node.data && hasWords(node.data))) return null;
    if (node.localName === "input" || node.localName === "textarea") fields.push(node);
    else if (node.nodeType === Node.ELEMENT_NODE) {
      nodes.push(
        ...[...childrenOf(node)].filter(
          (child) => child.localName || (child.nodeName === "#text" && hasWords(child.data)),
        ),
      );
    }
  }
  return fields.length === 1 ? fields[0] : null;
}

function unseenFieldIn(element) {
  const field = element.editContext ? element : soleFieldIn(element);
  // A widget with roles of its own keeps such a field only for its form.
  if (!field || field.matches("[aria-hidden=true]")) return null;
  if (!field.checkVisibility()) return TOGGLE_TYPES.has(field.type) ? field : null;
  const takesText = takesKeys(field) && !field.readOnly && field.tabIndex >= 0;
  return takesText || field.matches(DRAWN_FIELDS) || isEditorsField(field) ? field : null;
}

// How large a drawing with no handler may be, and still be taken for this field's. A text field
// must lie over its drawing: a trap for robots is out of a click's reach, or in a large form.
function roomForDrawing(field) {
  const rect = field.getBoundingClientRect();
  if (field.matches(DRAWN_FIELDS)) return field.checkVisibility() ? Infinity : 0;
  return elementAt(centreOf(rect)) === field ? MAX_STAND_IN_AREAS * areaOf(rect) : 0;
}

// A code may be drawn as a box for each character, with one field behind them all.
const spellsOut = (item, field) =>
  item.holdsOperable > 2 &&
  !item.element.querySelector("a, button") &&
  wordsIn(item).replace(/\s/g, "") === field.value;

// The nearest operable ancestor that holds no other field, or else the nearest that shows.
function drawnControlOf(field, itemOf) {
  const room = roomForDrawing(field);
  const levels = room ? MAX_STAND_IN_LEVELS : 2;
  let nearest = null;
  let node = parentOf(field);
  for (let level = 0; node && level < levels; level++, node = parentOf(node)) {
    const item = itemOf.get(node);
    if (item?.standsFor || item?.field || item?.clues & CONTROL) return null;
    const fields = node.querySelectorAll("input:not([type=hidden], [aria-hidden=true])");
    if (node === document.body || fields.length > 1) break;
    if (!item?.shown || fillsTheView(item.rect)) continue;
    const isDrawing =
      !item.holdsOperable && Math.min(item.rect.width, item.rect.height) <= MAX_DRAWING_PIXELS;
    // Each thumb of a slider has a field of its own.
    const answers = item.operable || (item.clues & CLICK && item.rect.height <= MAX_DRAWING_PIXELS);
    if (answers || (isDrawing && field.type === "range") || spellsOut(item, field)) return item;
    if (isDrawing && areaOf(item.rect) <= room) nearest ??= item;
  }
  return nearest ?? (room === Infinity ? itemOf.get(field.labels?.[0]) : null);
}

// A slider's track, or an editor's frame, had an id only because what it holds had none.
function yieldTo(standIn, itemOf) {
  const above = ({ element }) => itemOf.get(parentOf(element));
  const words = squeeze(wordsIn(standIn));
  for (
    let item = above(standIn);
    item && (!item.holdsLooseText || squeeze(wordsIn(item)) === words);
    item = above(item)
  ) {
    if (item.clues & CONTROL || item.standsFor || item.field) return;
    item.operable = false;
  }
}

// An editor, a slider or a switch is one target, however many of its parts have handlers.
function withdrawIds(item) {
  for (const child of item.children.filter(isItem)) {
    if (child.clues & CONTROL) continue;
    child.operable = false;
    for (const name of ["scroll", "scroll_x"]) delete child.attrs[name];
    withdrawIds(child);
  }
}

function adoptEditor(field, itemOf) {
  const isDrawing = (node) => itemOf.get(node)?.shown && itemOf.get(node).children.some(isItem);
  const item = itemOf.get(
    closest(parentOf(field), (node) => node === document.body || isDrawing(node)),
  );
  // A form may keep an unseen textarea for an editor that has a field of its own.
  if (!item || item.tag === "body" || item.field || field.name) return;
  withdrawIds(item);
  makeOperable(item);
  yieldTo(item, itemOf);
  fieldOfStandIn.set(item.element, field);
  item.field = field;
  item.attrs.editable = "";
  nameAfter(item, field);
}

function adoptControl(field, itemOf) {
  // A label stands in for a checkbox. If the label is hidden too, the checkbox only holds a style's state.
  if (TOGGLE_TYPES.has(field.type) && field.labels.length) return;
  const item = drawnControlOf(field, itemOf);
  if (!item) return;
  if (!item.operable) makeOperable(item);
  if (TOGGLE_TYPES.has(field.type) || spellsOut(item, field)) withdrawIds(item);
  yieldTo(item, itemOf);
  fieldOfStandIn.set(item.element, field);
  Object.assign(item, { tag: field.localName, field, attrs: stateOf(field, field.localName) });
  nameAfter(item, field);
  for (const label of field.labels ?? []) {
    if (itemOf.has(label) && !contains(label, field) && label !== item.element)
      dropWords(itemOf.get(label));
  }
}

function adoptUnseenFields(fields, itemOf) {
  for (const field of fields) (isEditorsField(field) ? adoptEditor : adoptControl)(field, itemOf);
}
