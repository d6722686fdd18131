// Positioned elements. They can show while their parent is off the screen, and they can cover
// others. Knowing them lets the walk skip everything else that is out of view.

const SAMPLE_FRACTIONS = [0.5, 0.25, 0.75, 0.08, 0.92, 0.38, 0.62];

let positioned = [];

function positionedIn(root, found = []) {
  const elements = root.querySelectorAll("*");
  for (let index = 0; index < elements.length; index++) {
    const element = elements[index];
    const style = getComputedStyle(element);
    // The browser has no style for what is not displayed, and would have to compute it.
    if (element.firstElementChild && style.display === "none") {
      index += element.querySelectorAll("*").length;
      continue;
    }
    if (style.position !== "static") found.push(element);
    if (shadowOf(element)) positionedIn(shadowOf(element), found);
  }
  return found;
}

// Without `afresh`, among the elements that were positioned at the last look.
function layersInView(afresh) {
  if (afresh) positioned = positionedIn(document);
  const layers = positioned.map((element) => ({ element, rect: element.getBoundingClientRect() }));
  const inView = layers.filter(({ rect }) => overlaps(rect, view.clip) && areaOf(rect) > 0);
  // Every text is held against these, and a plain object is quicker to read.
  return inView.map(({ element, rect }) => ({ element, rect: rect.toJSON() }));
}

function alphaOf(colour) {
  if (colour === "rgba(0, 0, 0, 0)") return 0;
  const alpha = /(?:^rgba\(.*,|\/) ([\d.]+)\)$/.exec(colour);
  return alpha ? Number(alpha[1]) : 1;
}

function isOpaque(element) {
  const style = getComputedStyle(element);
  if (Number(style.opacity) < 0.95) return false;
  return alphaOf(style.backgroundColor) >= 0.95;
}

// Whether opaque layers hide this part of an element. A dimmed page can still be read.
function isConcealed(element, rect, layers) {
  const centre = centreOf(rect);
  if (!layers.some((layer) => holds(layer.rect, centre) && !contains(layer.element, element))) {
    return false;
  }
  if (getComputedStyle(element).pointerEvents === "none") return false;
  if (wholePage && scrollingReveals(element, elementAt(centre))) return false;
  return [0.5, 0.05, 0.95].every((fraction) => {
    const point = { x: rect.left + widthOf(rect) * fraction, y: rect.top + heightOf(rect) * fraction };
    for (const above of element.getRootNode().elementsFromPoint(point.x, point.y)) {
      if (contains(above, element)) return false;
      if (contains(element, above)) continue;
      if (holds(above.getBoundingClientRect(), point) && isOpaque(above)) return true;
    }
    return false;
  });
}

function* samplePoints(element, clip) {
  let rects = [...element.getClientRects()].filter(areaOf);
  // `display: contents`, or a link around floated content, has no box of its own.
  if (!rects.length) rects = [...rectsOfContents(element)].filter(areaOf);
  rects = rects.map((rect) => intersect(rect, clip)).filter((rect) => areaOf(rect) >= 1);
  // Thin shapes need a fine grid; a box that five columns miss is as good as covered.
  const fractions = element instanceof SVGElement ? SAMPLE_FRACTIONS : SAMPLE_FRACTIONS.slice(0, 5);
  for (const rect of rects.slice(0, 4)) {
    for (const across of fractions) {
      for (const down of fractions) {
        yield { x: rect.left + widthOf(rect) * across, y: rect.top + heightOf(rect) * down };
      }
    }
  }
}

function reaches(element, hit) {
  if (!hit) return false;
  if (contains(element, hit) || contains(element, hit.closest("label")?.control)) return true;
  // A click on a page that a menu has made inert closes the menu, as it would for a person.
  if (hit === document.documentElement && isPageInert()) return true;
  // Text slotted straight into a shadow tree is reported as its host.
  return shadowOf(hit) !== null && contains(hit, element) && !!element.querySelector("slot");
}

// A point where a click lands on the element, or else what is in the way. With `exact`, a point
// on the element itself is preferred to one on an operable element inside it.
function findClickPoint(element, clip, exact) {
  let fallback = null;
  let blocker = null;
  for (const point of samplePoints(element, clip)) {
    const cover = view.covers.find((rect) => holds(rect, point));
    const hit = cover ? null : elementAt(point);
    if (!reaches(element, hit)) {
      blocker ??= cover?.name ?? hit;
      continue;
    }
    const owner = exact && closest(hit, (node) => node === element || idOfElement.has(node));
    if (!owner || owner === element || !contains(element, owner)) return { point };
    fallback ??= point;
  }
  return fallback ? { point: fallback } : { blocker };
}

function nameBlocker(blocker) {
  if (typeof blocker === "string") return blocker;
  const layer = closest(blocker, (node) => getComputedStyle(node).position !== "static") ?? blocker;
  const words = squeeze(layer.innerText).slice(0, 60);
  return words ? `a ${layer.localName} that says "${words}"` : `an overlay (${layer.localName})`;
}

// Where a frame's content lies, and what covers it, in that frame's own coordinates.
function viewOfFrame(frame, clip, layers) {
  const rect = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = frame.offsetWidth ? rect.width / frame.offsetWidth : 1;
  const x = rect.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale;
  const y = rect.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale;
  const inward = (outer) =>
    box(
      (outer.left - x) / scale, (outer.top - y) / scale,
      (outer.right - x) / scale, (outer.bottom - y) / scale,
    );
  const shown = intersect(rect, intersect(clip, view.screen));
  const covers = view.covers.map((cover) => ({ ...inward(cover), name: cover.name }));
  for (const layer of layers) {
    const shared = intersect(layer.rect, shown);
    if (!areaOf(shared) || contains(layer.element, frame)) continue;
    const hit = elementAt(centreOf(shared));
    if (hit && contains(layer.element, hit)) {
      covers.push({ ...inward(shared), name: nameBlocker(layer.element) });
    }
  }
  const { blocker } = findClickPoint(frame, clip, false);
  if (blocker && !(wholePage && scrollingReveals(frame, blocker))) covers.push({ ...inward(shown), name: nameBlocker(blocker) });
  return { x, y, scale, clip: inward(shown), covers };
}
