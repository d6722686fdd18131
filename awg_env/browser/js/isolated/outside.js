// Some menus and dialogs close only on a click outside them, so the outside gets an id.

const POPUPS =
  "[role=menu], [role=listbox], [role=dialog], [role=alertdialog], dialog[open], :popover-open";
const OUTSIDE_FRACTIONS = [0.97, 0.03, 0.5, 0.75, 0.25];
const isFloating = (node) => /fixed|absolute/.test(getComputedStyle(node).position);
const isLifted = (popup) => closest(popup, isFloating) || [...popup.children].some(isFloating);
let openPopups = [];
let layersSeen = null;
let fixturesSeen = new Set();

// A modal menu may switch the pointer off for the page behind it, which looks as it did.
const isPageInert = () =>
  !!document.body && getComputedStyle(document.body).pointerEvents === "none";

const hearsClicks = (target) =>
  probe(target) & (CLICK | PRESS | LISTENS) || target.hasAttribute?.("onclick");

function isBackdrop(element) {
  const rect = element.getBoundingClientRect();
  return areaOf(intersect(rect, view.screen)) > 0.9 * areaOf(view.screen) && isFloating(element);
}

function dimsThePage({ element, rect }) {
  if (!fillsTheView(rect) || !isBackdrop(element)) return false;
  const alpha = alphaOf(getComputedStyle(element).backgroundColor);
  return alpha > 0 && alpha < 1;
}

// A page that draws itself anew replaces its fixed bars with twins, which have not just opened.
const likeness = (element, rect) =>
  [element.getAttribute("class"), rect.x, rect.y, rect.width, rect.height].join();

// A menu with no role: a floating panel of controls that an action, other than a scroll, has opened.
function suddenPanels(walk, scrolled) {
  const shown = walk.layers.map(({ element }) => walk.itemOf.get(element)).filter(Boolean);
  const isNew = (element, rect) =>
    layersSeen && !scrolled && !layersSeen.has(element) && !fixturesSeen.has(likeness(element, rect));
  const isPanel = ({ element, rect, holdsOperable }) =>
    holdsOperable &&
    (isNew(element, rect) || openPopups.includes(element)) &&
    isFloating(element) &&
    isOpaque(element) &&
    !fillsTheView(rect);
  const panels = shown.filter(isPanel).map(({ element }) => element);
  layersSeen = new WeakSet(shown.map(({ element }) => element));
  const fixtures = shown.filter((item) => item.holdsOperable && !panels.includes(item.element));
  fixturesSeen = new Set(fixtures.map(({ element, rect }) => likeness(element, rect)));
  return panels;
}

// A point where a click reaches no popup and no control. `isControl` tells what has an id.
function pointOutside(isControl) {
  const { screen } = view;
  for (const down of OUTSIDE_FRACTIONS) {
    for (const across of OUTSIDE_FRACTIONS) {
      const point = {
        x: screen.left + widthOf(screen) * across,
        y: screen.top + heightOf(screen) * down,
      };
      const hit = elementAt(point);
      if (!hit || hit.matches("iframe, frame, label")) continue;
      // A dialog's own backdrop is reported as the dialog.
      const inPopup = (popup) => holds(popup.getBoundingClientRect(), point) && !isBackdrop(hit);
      const control = closest(hit, (node) => node !== document.documentElement && isControl(node));
      if (!openPopups.some(inPopup) && (!control || isBackdrop(control))) return point;
    }
  }
  return null;
}

// The item that stands for the outside, or null if nothing is open or nothing would hear the click.
function outsideItem(walk, scrolled) {
  const declared = walk.popups.filter((popup) => walk.itemOf.has(popup) && isLifted(popup));
  openPopups = [...declared, ...suddenPanels(walk, scrolled)];
  const isDimmed = walk.layers.some(dimsThePage);
  if (!openPopups.length && !walk.hasCovered && !isDimmed) return null;
  const point = pointOutside((node) => walk.itemOf.get(node)?.operable);
  const hit = point && elementAt(point);
  if (!hit || !(openPopups.length || isPageInert() || isBackdrop(hit))) return null;
  const closesItself = openPopups.some((popup) =>
    popup.matches("[popover]:not([popover=manual]), [closedby=any]"),
  );
  if (!closesItself && !closest(hit, hearsClicks) && ![document, window].some(hearsClicks))
    return null;
  const backdrop = walk.itemOf.get(hit);
  if (backdrop?.operable && !backdrop.holdsText)
    Object.assign(backdrop, { operable: false, attrs: {} });
  const isMenu = declared.length
    ? declared.some((popup) => popup.matches("[role=menu], [role=listbox]"))
    : !isDimmed;
  return {
    element: document.documentElement,
    tag: "div",
    operable: true,
    holdsText: true,
    rect: new DOMRect(point.x - 8, point.y - 8, 16, 16),
    clip: view.screen,
    attrs: { role: "backdrop" },
    children: [isMenu ? "Outside the menu" : "Outside the dialog"],
  };
}
