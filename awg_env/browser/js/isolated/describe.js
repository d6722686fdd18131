// What is said about an element: its name, and its look where text says too little.

const MAX_ICON_PIXELS = 40;
const MAX_SWATCH_PIXELS = 150;
const BUTTON_TYPES = new Set(["submit", "button", "reset", "image"]);
const TOGGLE_TYPES = new Set(["checkbox", "radio"]);
const SHAPES = new Set([
  "circle", "ellipse", "rect", "line", "polygon", "polyline", "path", "text", "image",
]);
const ICON_MODIFIER = /^(solid|regular|light|brands|fw|lg|sm|xs|\dx|only|left|right|white|space|wrap|wrapper)$/;
const MIN_PICTURE_PIXELS = 24;
const ICON_SETS =
  /^(?:[\w-]*icons?|fa|bi|bx[sl]?|mdi|ti|ri|pi|ph|la|uil|ion|lucide|feather|tabler)[-_]+(?:tabler-)?([a-z][\w-]*)$/i;
const ICON_UTILITY = /^i-[a-z]+[-:]([a-z][\w-]*)$/;
const ICON_STYLE =
  /^(root|icon|tabler|font[A-Z]\w*|(color|size|edge)\w*|outlined?|filled|fill|round(ed)?|sharp|bold|thin|duotone|small|medium|large|md|xl|button|btn|container|inner|start|end|spin)$/;
const LABELLED_ROLES = /^(combobox|textbox|searchbox|listbox|slider|spinbutton)$/;
const CAPTCHA = /captcha|turnstile|geetest|challenges\.cloudflare/i;

const holdsPopup = (element) => element.matches(POPUPS) || !!element.querySelector(POPUPS);

// The words in an element as they are laid out, which may come through slots and shadow trees.
// `seenOnly` leaves out what is written for screen readers.
function flatText(node, seenOnly) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || node.matches("select, textarea, style, script"))
    return "";
  const parts = [...childrenOf(node)].map((child) => {
    if (child.nodeType !== Node.ELEMENT_NODE) return flatText(child);
    const style = getComputedStyle(child);
    if (
      style.display === "none" ||
      (seenOnly && (isScreenReaderOnly(style) || style.visibility !== "visible" || style.opacity === "0")) ||
      child.matches(POPUPS)
    )
      return "";
    const text = flatText(child, seenOnly);
    return style.display === "inline" ? text : ` ${text} `;
  });
  return parts.join("");
}

function labellersOf(element) {
  const ids = element.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  return ids.map((id) => element.getRootNode().getElementById(id)).filter(Boolean);
}

// What a label, or the page's author, calls an element. A component's name is its inner field's.
function labelOf(element) {
  const ownLabel = element.getAttribute("aria-label") ?? "";
  const wordsOf = (nodes) =>
    nodes.length &&
    squeeze(
      withoutInvisible(
        [...nodes].map((node) => (node === element ? ownLabel : flatText(node))).join(" "),
      ),
    );
  const own = wordsOf(element.labels ?? []) || wordsOf(labellersOf(element)) || ownLabel;
  if (own) return own;
  const { host } = element.getRootNode();
  if (!host || !element.matches("input, textarea, select, button, [role]")) return "";
  const labels = [...host.getRootNode().querySelectorAll("label")];
  return wordsOf(labels.filter((label) => label.control === host)) || labelOf(host);
}

// What names a field through ARIA often has a handler that focuses it. The field is the target.
function retireLabels(field, itemOf) {
  if (!field.matches("input, textarea") && !LABELLED_ROLES.test(field.getAttribute("role"))) return;
  for (const element of labellersOf(field)) {
    const item = itemOf.get(element);
    if (!item || item.clues & CONTROL || item.standsFor || item.field) continue;
    if (!contains(element, field) && !item.isPart) item.operable = false;
  }
}

// What a control that shows no words says to a screen reader.
function readerText(element) {
  const isForReaders = (node) =>
    node.checkVisibility() && isScreenReaderOnly(getComputedStyle(node));
  const found = [...element.querySelectorAll("*")].slice(0, MAX_WRAPPED_NODES).find(isForReaders);
  return found ? squeeze(flatText(found)) : "";
}

const wordsIn = (item) =>
  item.children.map((child) => (isItem(child) ? wordsIn(child) : child)).join(" ");

// The name becomes the item's text, or an attribute if the item has other words to show.
function nameAfter(item, element) {
  const name = squeeze(labelOf(element));
  const words = squeeze(wordsIn(item));
  if (!name || words.includes(name)) return;
  if (words) item.attrs.label = name;
  else item.children.unshift(name, " ");
  item.holdsText = true;
}

// A control whose words are its value, or a mere sign such as "×", still needs its name.
function nameBesideWords(item) {
  const { element } = item;
  const showsValue =
    LABELLED_ROLES.test(element.getAttribute("role")) ||
    element.labels?.length ||
    "editable" in item.attrs;
  const label = element.getAttribute("aria-label");
  const words = label && squeeze(wordsIn(item));
  const isSign = label && !/\p{L}/u.test(words) && !label.includes(words);
  if (showsValue || isSign) nameAfter(item, element);
}

// An icon, a sign or a count does not say what a control does, and its declared action may.
function nameAfterAction(item) {
  const action = declaredAction(item.element);
  if (!action || item.attrs.label || /\p{L}/u.test(wordsIn(item))) return;
  item.attrs.name = action.slice(0, 40);
}

function nameOfIcon(element, tag) {
  const names = classesOf(element).map(
    (name) => (ICON_SETS.exec(name) ?? ICON_UTILITY.exec(name))?.[1],
  );
  const fromClass = names.find(
    (name) => name && !ICON_MODIFIER.test(name) && !ICON_STYLE.test(name),
  );
  const testId = /^(\w+?)[-_]?icon$|^icon[-_](.+)/i.exec(element.getAttribute("data-testid"));
  const declared = [
    "data-icon",
    "data-lucide",
    "data-feather",
    "icon",
    ...(tag.endsWith("icon") ? ["name"] : []),
  ];
  const name =
    declared.map((key) => element.getAttribute(key)).find(Boolean) ??
    testId?.[1] ??
    testId?.[2] ??
    fromClass;
  return (
    name
      ?.replace(/([a-z\d])([A-Z])/g, "$1-$2")
      .toLowerCase()
      .slice(0, 40) ?? ""
  );
}

// A picture that nothing names is still there to be seen.
function describeNamelessPicture({ tag, rect, attrs, children }) {
  if (tag !== "img" || children.length || attrs.icon) return;
  if (Math.min(rect.width, rect.height) < MIN_PICTURE_PIXELS) return;
  attrs.size = `${Math.round(rect.width)}x${Math.round(rect.height)}`;
}

// The name of an element that shows no text of its own.
function accessibleName(element) {
  return (
    (element.localName === "input" && BUTTON_TYPES.has(element.type) && element.value) ||
    labelOf(element) ||
    element.getAttribute("alt") ||
    element.getAttribute("placeholder") ||
    element.getAttribute("title") ||
    (element instanceof SVGElement && element.querySelector(":scope > title")?.textContent) ||
    { submit: "Submit", reset: "Reset" }[element.localName === "input" && element.type] ||
    ""
  );
}

function fileStem(url) {
  if (!url || /^(data|blob):/.test(url)) return "";
  const stem = /([^/#]*?)(?:\.\w+)?$/.exec(url.replace(/\?[^#]*/, ""))[1];
  // A hash names nothing.
  return /[\da-f]{12}/i.test(stem) ? "" : stem.replace(/[-_]hover$/, "").slice(0, 40);
}

function iconName(element, tag, style) {
  const fromClass = nameOfIcon(element, tag);
  if (fromClass) return fromClass;
  if (tag === "svg") return fileStem(element.querySelector("use")?.href.baseVal);
  const picture = /url\("(.*?)"\)/.exec(style.content + style.backgroundImage)?.[1];
  return fileStem(picture ?? (tag === "img" || element.type === "image" ? element.src : ""));
}

function generatedText(element) {
  const parts = ["::before", "::after"].map((pseudo) => getComputedStyle(element, pseudo).content);
  // Private-use characters are glyphs of icon fonts.
  return parts.map((content) => /^"([^"\ue000-\uf8ff]+)"/.exec(content)?.[1] ?? "").join("");
}

// Fills in an element with nothing to read: by its name, else its picture, else its colour.
function describeBlank(item, style, backdrop) {
  const { element, tag, attrs } = item;
  const name = accessibleName(element) || (item.operable && readerText(element));
  if (name) item.children.unshift(name, " ");
  const placeholder = !attrs.value && element.getAttribute("placeholder");
  if (placeholder && placeholder !== name) attrs.placeholder = placeholder;
  if (name || tag === "textarea" || tag === "select" || item.children.some(isItem)) return;
  if (tag === "input" && element.type !== "image") return;
  const icon = iconName(element, tag, style);
  const generated = icon ? "" : generatedText(element);
  const fill = style.backgroundColor;
  const sides = [item.rect.width, item.rect.height];
  const isSwatch = item.operable || (fill !== backdrop && Math.max(...sides) <= MAX_SWATCH_PIXELS);
  const filled = isSwatch && alphaOf(fill) > 0.5 && Math.min(...sides) >= 4 && tag !== "button";
  if (icon) attrs.icon = icon;
  else if (/\S/.test(generated)) item.children.push(generated);
  else if (filled) attrs.color = fill;
}

// The last resort for an operable element that is still blank: what its author called it.
function hintAtPurpose(item) {
  const { element, attrs } = item;
  // Of several classes the longest tends to be the most telling, as in "btn dropdown-toggle".
  const classes = [...element.classList].sort((a, b) => b.length - a.length);
  const data = element.getAttributeNames().filter((name) => DATA_ATTRIBUTE.test(name));
  const cell = (item.isPart || element.matches("td, [role=gridcell]")) && data.map((name) => element.getAttribute(name)).join(" ").trim();
  if (!cell && element.matches("td, [role=gridcell]")) return;
  const hint = cell || element.getAttribute("name") || element.getAttribute("id") || classes[0];
  if (hint && !attrs.icon && !attrs.color) attrs.name = squeeze(hint).slice(0, 40);
}

// In a row of one icon, such as a rating's stars, colour is all that tells them apart.
function colourLikeIcons(item) {
  const icons = item.children.filter((child) => child.attrs?.icon === item.holdsIcons);
  const colours = icons.map((icon) => getComputedStyle(icon.element).color);
  if (icons.length < 3) return;
  icons.forEach((icon, index) => (icon.attrs.color = colours[index]));
}

function describePlace(item) {
  const { x, y } = centreOf(item.rect);
  item.attrs.size = `${Math.round(item.rect.width)}x${Math.round(item.rect.height)}`;
  item.attrs.at = `${Math.round(x)},${Math.round(y)}`;
}

function describeShape(item, style) {
  const outlined = item.tag === "line" || style.fill === "none" || alphaOf(style.fill) === 0;
  const paint = outlined ? style.stroke : style.fill;
  if (paint.startsWith("rgb")) item.attrs.color = paint;
  if (item.tag === "polygon") item.attrs.sides = String(item.element.points.length);
  describePlace(item);
}

const looksLikeCaptcha = ({ element, names }) =>
  names.some((key) => /^(id|class|name|src|alt)$/.test(key) && CAPTCHA.test(element.getAttribute(key)));
