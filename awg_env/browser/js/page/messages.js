// A message that shows for a second is gone before the page is read. So the text in view is noted
// just before a timer or an animation that could remove it, and settling asks what has vanished.
const MESSAGE_DELAY = { min: 300, max: 5000 };
const MAX_MESSAGE_CHARS = 300;
const realNow = Date.now;
const glimpses = newMap();

function isInView(text) {
  const element = text.parentElement;
  if (!element?.checkVisibility({ visibilityProperty: true })) return false;
  if (element.closest("[aria-hidden=true]")) return false; // Such as an icon's name.
  const { x, y, width, height } = element.getBoundingClientRect();
  if (width < 2 || height < 2 || y + height < 0 || y > innerHeight) return false;
  for (let outer = element; outer; outer = outer.parentElement ?? outer.parentNode.host) {
    // What is fading in is about to be seen.
    if (getComputedStyle(outer).opacity === "0" && !isMoving(outer)) return false;
  }
  const top = element.getRootNode().elementFromPoint(x + width / 2, y + height / 2);
  return element.contains(top) || getComputedStyle(element).pointerEvents === "none";
}

const isMoving = (element) => element.getAnimations().some((each) => each.playState === "running");

function* textsIn(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); ) {
    if (node.shadowRoot) yield* textsIn(node.shadowRoot);
    else if (node.data?.trim() && isInView(node)) yield node.data.replace(/\s+/g, " ").trim();
  }
}

function textsInView() {
  try {
    return [...textsIn(document)];
  } catch {
    return []; // The page has replaced a built-in, and its timer must run all the same.
  }
}

// Looks, and then runs the timer that has waited for `delay`.
function glimpse(delay, run) {
  if (!(delay >= MESSAGE_DELAY.min && delay <= MESSAGE_DELAY.max)) return run?.();
  const before = textsInView();
  run?.();
  const after = new Set(run ? textsInView() : before);
  for (const text of before) glimpses.set(text, { time: realNow(), removed: !after.has(text) });
}

// What showed while a request was under way may be a spinner, which a quicker server would spare.
const wasLoadingAt = (time) =>
  performance.getEntriesByType("resource").some(({ startTime, responseEnd }) => {
    const moment = time - performance.timeOrigin;
    return startTime <= moment && moment <= responseEnd;
  });

serve("glimpse", (delay) => glimpse(delay));
serve("messages", (since) => {
  glimpses.forEach(({ time }, text) => time < since && glimpses.delete(text));
  if (!glimpses.size) return [];
  const shown = new Set(textsInView());
  const gone = [];
  glimpses.forEach(({ time, removed }, text) => {
    if (shown.has(text)) return;
    glimpses.delete(text);
    if (removed || !wasLoadingAt(time)) gone.push(text);
  });
  // More than this is a change of view, and no message.
  return gone.join("").length > MAX_MESSAGE_CHARS ? [] : gone;
});
