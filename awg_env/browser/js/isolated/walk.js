// One pass over what shows in this frame, giving a tree of items.

const MAX_NESTING = 1000;
const MAX_ITEMS = 10000;
const MAX_EDGE_TEXT_CHARS = 80;
const UNSEEN_TAGS = new Set([
  "head", "script", "style", "noscript", "template", "title", "desc", "defs", "datalist",
  "clipPath", "mask", "symbol", "marker", "pattern",
]);
const LEAF_TAGS = new Set([
  "input", "textarea", "select", "img", "canvas", "video", "audio", "iframe", "frame",
  "progress", "meter",
]);
const PICTURE_TAGS = new Set(["img", "canvas", "image"]);
const CAPTCHA_TAGS = new Set(["iframe", "img", "canvas", "input", "div"]);
// Authors make these transparent and lay them over a styled stand-in.
const TRANSPARENT_CONTROLS = "select, input:is([type=checkbox], [type=radio], [type=file])";
const mayBeTransparent = (element) => element.matches(TRANSPARENT_CONTROLS) || element.type === "range";

// Content can spill out of a box that is itself out of view.
const spillsInto = (element, rect, clip) =>
  rect.top < clip.bottom &&
  rect.left < clip.right &&
  rect.top + Math.max(element.scrollHeight, rect.height) > clip.top &&
  rect.left + Math.max(element.scrollWidth, rect.width) > clip.left;

function clipsItsContent({ element, tag, overflow }, style) {
  if (overflow === "visible" || /^(inline|contents)$/.test(style.display)) return false;
  // The root's overflow, or else the body's, applies to the viewport.
  if (tag === "body") return getComputedStyle(element.parentElement).overflow !== "visible";
  return tag !== "html";
}

// What an element hands down to its children.
function scopeInside(item, style, outer) {
  const { element, tag, rect } = item;
  const scope = { ...outer, clip: item.clip, cursor: item.cursor, depth: outer.depth + 1 };
  if (tag === "svg" || clipsItsContent(item, style)) {
    const [x, y] = [style.overflowX === "visible", style.overflowY === "visible"];
    const bounds = box(
      x ? -Infinity : rect.left, y ? -Infinity : rect.top,
      x ? Infinity : rect.right, y ? Infinity : rect.bottom,
    );
    const scrolls = wholePage && scrollsAtAll(element) && overlaps(rect, scope.clip);
    scope.clip = scrolls ? contentBox(element, rect) : intersect(scope.clip, bounds);
  }
  if (item.position !== "static") scope.absoluteClip = scope.clip;
  const fill = style.backgroundColor;
  if (style.backgroundImage !== "none") scope.backdrop = null;
  else if (alphaOf(fill) > 0) scope.backdrop = fill;
  if (item.clues & CONTROL && !item.editable) scope.insideControl = true;
  scope.served ||= !!(item.clues & (CLICK | PRESS));
  scope.hearsKeys ||= item.hints & KEYS && tag !== "body" && tag !== "html";
  scope.inGrid ||= item.isGrid;
  scope.underWheel = item.hints & WHEEL && tag !== "body" && tag !== "html";
  return scope;
}

function isScreenReaderOnly(style, position = style.position) {
  if (position !== "absolute" && position !== "fixed") return false;
  return /^rect\([01]px, [01]px/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath);
}

class Walk {
  constructor({ ignored, extended, full }) {
    Object.assign(this, { extended, full });
    this.ignored = new Set(ignored ? document.querySelectorAll(ignored) : []);
    this.layers = layersInView(true);
    this.findings = new Map();
    this.holdsLayer = new Set();
    for (const { element } of this.layers) {
      for (let node = element; node && !this.holdsLayer.has(node); node = parentOf(node)) {
        this.holdsLayer.add(node);
      }
    }
    this.itemOf = new Map();
    this.labels = [];
    this.panes = [];
    this.tables = [];
    this.unseenFields = [];
    this.popups = [];
    this.labelled = [];
    this.cut = false;
    this.captcha = false;
    // Handlers on these mark the elements that they serve.
    for (const target of [window, document]) probe(target);
  }

  run() {
    const { clip } = view;
    const scope = {
      clip, absoluteClip: clip, backdrop: "rgb(255, 255, 255)", depth: 0, cursor: "",
      insideControl: false, served: false, hearsKeys: false, inGrid: false, underWheel: false,
    };
    const root = document.documentElement && this.visit(document.documentElement, scope);
    this.labels.forEach((label) => this.resolveLabel(label));
    adoptUnseenFields(this.unseenFields, this.itemOf);
    for (const field of [...this.labelled, ...this.unseenFields]) retireLabels(field, this.itemOf);
    for (const table of this.tables) restoreHeaders(table, this.itemOf);
    return root;
  }

  visit(element, outer) {
    const tag = element.localName;
    if (UNSEEN_TAGS.has(tag) || this.ignored.has(element)) return null;
    const rect = element.getBoundingClientRect();
    if (isUnseenField(element, tag, rect)) return this.passOver(element);
    const boxless = !rect.width && !rect.height;
    const inReach = boxless || overlaps(rect, outer.clip) || this.holdsLayer.has(element);
    if (!inReach && !spillsInto(element, rect, outer.clip)) return null;
    if (outer.depth > MAX_NESTING || this.itemOf.size > MAX_ITEMS) {
      this.cut = true;
      return null;
    }
    const style = getComputedStyle(element);
    const { display, position } = style;
    if (display === "none") return tag === "input" ? this.passOver(element) : null;
    if (isScreenReaderOnly(style, position)) return this.passOver(element);
    const transparent = style.opacity === "0";
    if (transparent && !mayBeTransparent(element)) return this.passOver(element);

    const clip = position === "fixed" ? view.screen : position === "absolute" ? outer.absoluteClip : outer.clip;
    const visible = style.visibility === "visible";
    const longest = Math.max(rect.width, rect.height);
    const sizable = SHAPES.has(tag) || tag === "img" ? longest > 2 : areaOf(rect) > 1;
    const shown = visible && sizable && overlaps(rect, clip) && clip.bottom > clip.top;
    const inline = display === "inline" || display === "contents";
    const names = element.getAttributeNames();
    // What several rules ask of the browser is asked once, and all items have the same fields.
    const item = {
      element, tag, rect, clip, shown, visible, inline, position, names,
      role: names.includes("role") ? element.getAttribute("role") : null,
      cursor: style.cursor, overflow: style.overflow, editable: isEditingHost(element),
      spaced: inline && (style.marginLeft !== "0px" || style.marginRight !== "0px"),
      attrs: {}, children: [], parent: undefined, clues: 0, hints: 0, holdsOperable: 0,
      isGrid: false, takesKeys: false, holdsText: false, holdsLooseText: false, holdsIcons: false,
      operable: undefined, covered: false, point: null, picture: false, fill: null,
      look: null, filled: null, setting: null, signature: "", id: "",
    };
    if (visible) this.gatherClues(item, outer);
    if (tag === "br" || !item.inline) linePlace = "start";

    const isIcon = tag === "svg" && (outer.insideControl || longest <= MAX_ICON_PIXELS);
    const nodes = LEAF_TAGS.has(tag) || isIcon ? [] : childrenOf(element);
    if (nodes.length && style.contentVisibility !== "hidden") {
      this.visitChildren(item, nodes, style, scopeInside(item, style, outer));
    }
    putInVisualOrder(item, style);
    const blank = !item.children.some((child) => isItem(child) || hasWords(child));
    if (blank && (!shown || isConcealed(element, intersect(rect, clip), this.layers))) return null;

    if (visible) this.describe(item, style, outer);
    if (transparent && !item.operable) return this.passOver(element);
    const says = item.operable || Object.keys(item.attrs).length || item.children.some(hasWords);
    const holdsAPlace = LEAF_TAGS.has(tag) || tag === "td" || tag === "th" || item.picture;
    if (blank && !says && !holdsAPlace && !mayGetAnId(item, outer)) return null;
    this.itemOf.set(element, item);
    return item;
  }

  // An element that cannot be seen may be the field behind a drawn control.
  passOver(element) {
    const field = unseenFieldIn(element);
    if (field) this.unseenFields.push(field);
    return null;
  }

  gatherClues(item, outer) {
    const { element, tag, names } = item;
    const heard = probe(element);
    item.clues = cluesOf(item, heard, outer.cursor, this.findings);
    item.hints = heard & ~HANDLER_FLAGS;
    reviseClues(item, outer, this.full);
    // Inside a row with a pointer cursor, the cursor cannot set a link apart.
    if (item.cursor === "pointer" && declaredAction(element)) item.clues |= POINTER;
    const mayPopUp = item.role || tag === "dialog" || names.includes("popover");
    if (mayPopUp && element.matches(POPUPS)) this.popups.push(element);
    if (names.includes("aria-labelledby")) this.labelled.push(element);
  }

  visitChildren(item, nodes, style, scope) {
    const { element } = item;
    const folded = item.tag === "details" && !element.open;
    const readable = item.visible && !folded;
    for (const node of nodes) {
      const type = node.nodeType;
      if (type === Node.TEXT_NODE) {
        const text = readable ? readableText(node, element, style, scope, this.layers) : " ";
        if (hasWords(text)) item.holdsText = item.holdsLooseText = true;
        addChild(item, text);
      } else if (type === Node.ELEMENT_NODE && (!folded || node.localName === "summary")) {
        const child = this.visit(node, scope);
        if (child?.fill && child.fill !== (item.children.at(-1)?.fill ?? child.fill)) addChild(item, " ");
        addChild(item, child ?? " ");
        if (child) child.parent = item;
        item.holdsText ||= child?.holdsText;
        item.holdsIcons ||= child?.attrs.icon;
        if (child) item.holdsOperable += child.holdsOperable + (child.operable ? 1 : 0);
        item.holdsLooseText ||= child?.holdsLooseText && !child.operable;
      }
    }
  }

  describe(item, style, outer) {
    const { element, tag } = item;
    item.attrs = stateOf(element, tag, item.names, item.editable);
    if (tag === "label" && element.control) {
      this.labels.push(item);
      item.couldStandIn = !item.holdsOperable && (item.clues || contains(element, element.control));
      Object.assign(item, { clues: 0, hints: 0, holdsLooseText: false, holdsOperable: 1 });
    }
    if (tag === "td" || tag === "th" || (item.role && element.matches(CELLS))) describeSpans(item);
    else if (tag === "table" || (item.role && element.matches(TABLES))) this.tables.push(item);
    // A grip is of use only to an agent that can drag.
    if (!this.extended && item.cursor.endsWith("-resize") && !item.holdsText) return;
    if (decideOperable(item, outer.insideControl)) makeOperable(item);
    this.hasCovered ||= item.covered;
    describeLook(item, style, outer.cursor);
    if (item.holdsIcons) colourLikeIcons(item);
    if (!item.shown) return;
    if ((item.operable || item.attrs.rowspan) && !item.holdsText && isPartlyHidden(item, this.layers)) {
      // Only its edge is in view. It can be clicked, or other rows depend on it, so it needs its words.
      const words = flatText(element, true);
      item.children.push(squeeze(words).slice(0, MAX_EDGE_TEXT_CHARS));
      item.holdsText = item.children.some(hasWords);
    }
    const isCodeEditor = item.operable && !(item.clues & CONTROL) && element.querySelector("textarea");
    if (isCodeEditor && !item.holdsOperable) item.attrs.editable = "";
    if (element instanceof SVGElement && SHAPES.has(tag)) describeShape(item, style);
    else if (!item.holdsText && (item.clues || !item.children.some(isItem))) {
      describeBlank(item, style, outer.backdrop);
      item.holdsText = item.children.some(hasWords);
      describeNamelessPicture(item);
    } else if (item.operable) nameBesideWords(item);
    if (tag === "select") item.children.push(...optionsOf(element));
    if (item.operable && (tag === "canvas" || tag === "svg") && !item.holdsText) {
      describePlace(item);
    }
    const nearWheel = item.hints & WHEEL || outer.underWheel;
    const mayScroll = nearWheel || item.overflow !== "visible" || tag === "body" || wheelPanes.has(element);
    if (mayScroll) describePane(item, style, nearWheel);
    if (item.attrs.scroll) this.panes.push(item);
    item.picture =
      PICTURE_TAGS.has(tag) ||
      element.type === "image" ||
      (!item.holdsText && !item.children.some(isItem) && style.backgroundImage.startsWith("url"));
    this.captcha ||= CAPTCHA_TAGS.has(tag) && looksLikeCaptcha(item);
  }

  // A label's words move onto its field. If the field is hidden, the label stands in for it.
  resolveLabel(label) {
    const { control } = label.element;
    if (this.itemOf.get(control)?.shown) return dropWords(label);
    const tag = control.localName;
    const isPressed = control.matches("[type=checkbox], [type=radio], [type=file]");
    // A text field that cannot be seen may be a trap for robots.
    const isDrawnByLabel = (tag === "button" || label.couldStandIn) && !takesKeys(control);
    if (!isPressed && !(isDrawnByLabel && isOutOfSight(control, label.element))) return;
    makeOperable(label);
    if (!isPressed) withdrawIds(label);
    Object.assign(label, { tag, attrs: stateOf(control, tag), standsFor: control });
    if (tag === "select") label.children.push(...optionsOf(control));
    nameAfter(label, control);
  }
}

// A blank label may stand in for its field, and a blank box may be a cell of a board.
const mayGetAnId = ({ element, tag, inline }, outer) =>
  tag === "label" ? !!element.control : outer.served && !inline && hasData(element);

function isPartlyHidden({ element, rect, clip, tag }, layers) {
  if (LEAF_TAGS.has(tag)) return false;
  const lidOf = (layer) => !contains(layer.element, element) && !contains(element, layer.element);
  if (rect.top < clip.top || rect.bottom > clip.bottom) return true;
  return layers.some((layer) => overlaps(layer.rect, rect) && lidOf(layer));
}

function addChild(item, child) {
  if (child !== " " || item.children.at(-1) !== " ") item.children.push(child);
}

function dropWords(item) {
  item.children = item.children.filter(isItem);
  for (const child of item.children) {
    if (holdsPopup(child.element)) continue;
    if (!child.operable && !LEAF_TAGS.has(child.tag)) dropWords(child);
  }
}

// Rows in the order in which a person sees them. Grids and virtual lists place their rows by
// coordinates, and leave them in the document in any order.
const ORDER_SLACK_PIXELS = 2;

const isAbove = (a, b) => a.bottom <= b.top + ORDER_SLACK_PIXELS && a.top < b.top;
const isLeftOf = (a, b) => a.right <= b.left + ORDER_SLACK_PIXELS && a.left < b.left;

function putInVisualOrder(item, style) {
  if (item.children.length < 2 || item.children.some(hasWords)) return;
  const rows = item.children.filter(isItem);
  if (rows.length < 2 || item.element instanceof SVGElement) return;
  const isBefore = style.direction === "rtl" ? (a, b) => isLeftOf(b, a) : isLeftOf;
  const compare = ({ rect: a }, { rect: b }) =>
    isAbove(b, a) - isAbove(a, b) || isBefore(b, a) - isBefore(a, b);
  if (rows.every((row, index) => !index || compare(rows[index - 1], row) <= 0)) return;
  if (rows.some((row) => row.inline || !areaOf(row.rect))) return;
  const [first] = rows;
  const inOneColumn = rows.every(
    ({ rect }) => !isLeftOf(rect, first.rect) && !isLeftOf(first.rect, rect),
  );
  const inOneRow = rows.every(
    ({ rect }) => !isAbove(rect, first.rect) && !isAbove(first.rect, rect),
  );
  const alike = rows.every((row) => row.tag === first.tag);
  // Columns of text are read one after the other, but tiles that a script places are read in rows.
  const placed = () => rows.every((row) => getComputedStyle(row.element).position === "absolute");
  if (inOneColumn || (alike && (inOneRow || placed()))) {
    item.children = rows.sort(compare).flatMap((row) => [row, " "]);
  }
}
