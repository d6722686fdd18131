// The walk's items as the JSON that Python reads: [tag, id, attributes, children].

const MAX_DEPTH = 100; // As in tree.py.
const MEANINGFUL_INLINE = new Set(["del", "s", "sup", "sub", "label", "img", "canvas", "svg"]);
const ROW_GROUPS = new Set(["thead", "tbody", "tfoot"]);
const IMPLICIT_ROLES = {
  a: "link", button: "button", summary: "button", select: "combobox", textarea: "textbox",
  checkbox: "checkbox", radio: "radio", range: "slider", number: "spinbutton", search: "searchbox",
  submit: "button", reset: "button", image: "button", file: "button",
};
const MAX_ADDRESS_CHARS = 500;

const frameKeys = new WeakMap();
const frameElements = [];

function roleOf(element) {
  const implicit =
    element.localName === "input"
      ? (IMPLICIT_ROLES[element.type] ?? "textbox")
      : IMPLICIT_ROLES[element.localName];
  return element.getAttribute("role") ?? implicit ?? (isEditingHost(element) ? "textbox" : "generic");
}

// <a><span>Log in</span></a> says no more than <a>Log in</a>.
function withoutWrapper({ children }) {
  const [only, ...others] = children.filter((child) => isItem(child) || hasWords(child));
  const plain = only?.tag === "span" && !only.operable && !only.picture && !others.length;
  return plain && !Object.keys(only.attrs).length ? only.children : children;
}

// The box of an inline element is as high as a line of text, however large a picture it holds.
function boundsOf(item) {
  let bounds = areaOf(item.rect) ? item.rect : (rectsOfContents(item.element)[0] ?? item.rect);
  for (const child of item.inline ? item.children.filter(isItem) : []) {
    if (!child.shown || isFloating(child.element)) continue;
    const { left, top, right, bottom } = boundsOf(child);
    bounds = box(
      Math.min(bounds.left, left), Math.min(bounds.top, top),
      Math.max(bounds.right, right), Math.max(bounds.bottom, bottom),
    );
  }
  return bounds;
}

// Whole, as `jump_to` takes it, but without a user name or a password.
function addressOf(link) {
  const url = URL.parse(link.getAttribute("href"), link.baseURI);
  if (!url || /^(javascript|data|blob):/.test(url.protocol)) return url?.protocol ?? "";
  Object.assign(url, { username: "", password: "" });
  return url.href.slice(0, MAX_ADDRESS_CHARS);
}

// Whether `locate` would come to the point that the walk has already found.
const hasFinalPoint = ({ element, point, rect, clip, holdsOperable, standsFor }) =>
  point && !holdsOperable && !standsFor && !isDisabled(element) &&
  areaOf(intersect(rect, clip)) === areaOf(intersect(rect, view.clip));

class Snapshot {
  constructor(walk, request) {
    Object.assign(this, { walk, request });
    this.nodeOf = new Map(); // The items that get an id.
    this.frames = [];
    this.pictures = [];
    this.passwords = 0;
  }

  // An id depends on the other controls of the page, so all are given at the end.
  identify() {
    const given = giveIds([...this.nodeOf.keys()], this.request.nextNumber);
    const [elements, points] = [{}, {}];
    for (const [item, node] of this.nodeOf) {
      const bounds = boundsOf(item);
      const place = [bounds.left, bounds.top, widthOf(bounds), heightOf(bounds)];
      node[1] = item.id;
      elements[item.id] = [roleOf(item.standsFor ?? item.field ?? item.element), ...place];
      if (this.request.points && !wholePage && hasFinalPoint(item)) points[item.id] = item.point;
    }
    return { ...given, elements, points };
  }

  // A pane is scrolled by hovering in it, which takes an id.
  paneWantsId({ element, attrs, clip, holdsOperable }) {
    if (!attrs.scroll && !attrs.scroll_x) return false;
    if (this.request.extended) return true;
    if (holdsOperable && !attrs.scroll_x) return false;
    return wholePage || !!findClickPoint(element, clip, false).point;
  }

  // Appends the item to `siblings`; one that only formats or wraps adds its content instead.
  add(item, siblings, depth) {
    if (!isItem(item)) return void siblings.push(item);
    const { element, tag, attrs, rect } = item;
    const id = item.operable || this.paneWantsId(item);
    const isFrame = (tag === "iframe" || tag === "frame") && item.shown;
    const isPicture = item.picture && this.request.pictures && overlaps(rect, view.screen);
    if (id || isShortLine(item)) describeStyledState(item);
    if (id) {
      if (this.request.links && tag === "a" && element.hasAttribute("href")) attrs.href = addressOf(element);
      const isField = LEAF_TAGS.has(tag) || attrs.editable !== undefined;
      if (!isField && !item.holdsText && !item.children.some(isItem)) hintAtPurpose(item);
      if (!isField) nameAfterAction(item);
      if (attrs.type === "password") this.passwords += element.autocomplete === "new-password" ? 2 : 1;
    }
    if (!id && !isFrame && !isPicture && !Object.keys(attrs).length) {
      const inner = item.children.filter((child) => isItem(child) || hasWords(child));
      const formats = item.inline && !MEANINGFUL_INLINE.has(tag) && !LEAF_TAGS.has(tag);
      const wraps = tag === "div" && inner.length === 1 && isItem(inner[0]) && !inner[0].inline;
      if (formats || wraps || ROW_GROUPS.has(tag)) {
        if (item.spaced) siblings.push(" ");
        for (const child of item.children) this.add(child, siblings, depth);
        if (item.spaced) siblings.push(" ");
        return;
      }
    }
    const children = [];
    siblings.push([tag, null, attrs, children]);
    if (id) this.nodeOf.set(item, siblings.at(-1));
    for (const child of id ? withoutWrapper(item) : item.children) {
      this.add(child, depth < MAX_DEPTH || !isItem(child) ? children : siblings, depth + 1);
    }
    if (isFrame) attrs.frame = this.frames.push(this.describeFrame(item)) - 1;
    if (isPicture) {
      const shown = intersect(rect, intersect(item.clip, view.screen));
      attrs.picture = this.pictures.push([shown.left, shown.top, widthOf(shown), heightOf(shown)]) - 1;
    }
  }

  describeFrame({ element, clip }) {
    if (!frameKeys.has(element)) frameKeys.set(element, frameElements.push(new WeakRef(element)) - 1);
    return { key: frameKeys.get(element), view: viewOfFrame(element, clip, this.walk.layers) };
  }
}

function snapshot(request) {
  if (request.nextNumber === 0) for (const known of [elementOfId, idOfSignature]) known.clear();
  for (const entry of Object.entries(request.signatures ?? {})) idOfSignature.set(...entry);
  ({ wholePage } = request);
  if (wholePage) view.clip = wholeDocument();
  const walk = new Walk(request);
  const root = walk.run();
  const outside = outsideItem(walk, request.onlyScrolled);
  const result = new Snapshot(walk, request);
  const tree = [];
  if (root) result.add(root, tree, request.depth);
  view.clip = view.screen;
  if (outside) result.add(outside, tree, request.depth);
  const { frames, pictures } = result;
  return {
    tree, frames, pictures, ...result.identify(),
    pane: choosePane(walk.panes, request.pointer),
    native: describeNative(walk, request),
    title: document.title,
    url: location.href,
    cut: walk.cut,
    login: result.passwords === 1,
    captcha: walk.captcha,
  };
}
