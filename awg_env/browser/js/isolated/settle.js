// Waiting inside the page: for an action's timers, transitions and DOM changes to end.

const MAX_FRAME_WAIT = 100;
const MAX_TASKS_WAIT = 15;
const MAX_ANIMATION = 1000;
// Counted in frames, so that a busy machine waits longer instead of seeing less.
const CHANGES_BUDGET = 30;
const TIMERS_BUDGET = 120;

// A frame that is not being drawn gets no animation frames.
const nextFrame = () =>
  new Promise((resolve) => {
    requestAnimationFrame(resolve);
    setTimeout(resolve, MAX_FRAME_WAIT);
  });

// After input Chromium draws first, so messages and events such as `toggle` may outlast a frame.
// A background task runs once they are done. Resolves to false if they are not done soon.
const tasksDone = () =>
  new Promise((resolve) => {
    scheduler.postTask(() => resolve(true), { priority: "background" });
    setTimeout(resolve, MAX_TASKS_WAIT, false);
  });

const isBriefAnimation = (animation, since) =>
  animation.playState === "running" &&
  animation.timeline === document.timeline &&
  animation.effect?.getComputedTiming().endTime <= MAX_ANIMATION &&
  (animation.startTime === null || performance.timeOrigin + animation.startTime >= since - 50);

// An animation can show a message and hide it again, with no timer.
const glimpsed = new WeakSet();
function glimpseBefore(animations) {
  const fresh = animations.filter((each) => each instanceof CSSAnimation && !glimpsed.has(each));
  fresh.forEach((each) => glimpsed.add(each));
  if (fresh.length) ask("glimpse", Math.max(...fresh.map((each) => each.effect.getComputedTiming().endTime)));
}

// Neither an observer nor `getAnimations` sees into a shadow tree from outside.
function treesIn(root, trees = []) {
  trees.push(root);
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const shadow = shadowOf(walker.currentNode);
    if (shadow) treesIn(shadow, trees);
  }
  return trees;
}

// Resolves to true after one frame in which nothing happened, and to false if `budget` runs out
// first. `since` is when the action began: what the page had started before is not its doing.
// With `hurry`, brief animations jump to their end, where waiting would have left them.
async function quiet(since, budget, hurry) {
  const start = performance.now();
  const elapsed = () => performance.now() - start;
  while (document.readyState === "loading" && elapsed() < budget) await nextFrame();
  let changed = false;
  let grew = true;
  let trees = [];
  const observer = new MutationObserver((records) => {
    changed = true;
    grew ||= records.some((record) => record.addedNodes.length);
  });
  const everything = { subtree: true, childList: true, attributes: true, characterData: true };
  const briefIn = (tree) => tree.getAnimations().filter((each) => isBriefAnimation(each, since));
  const isAnimated = (tree) => briefIn(tree).length > 0;
  try {
    for (let frame = 1, lastCause = 0, wasBusy = false; elapsed() < budget; frame++) {
      const drawn = nextFrame();
      if (grew) for (const tree of (trees = treesIn(document))) observer.observe(tree, everything);
      changed = grew = false;
      if (frame === 1 || lastCause === frame - 1) glimpseBefore(trees.flatMap(briefIn));
      // The page hears of their end in this very frame.
      if (hurry) trees.flatMap(briefIn).forEach((each) => each.playbackRate && each.finish());
      await drawn;
      if (!changed && !wasBusy && !(await tasksDone())) changed = true;
      const waits = ask("timers", since) > 0 || ask("clipboardReads") > 0;
      const busy = frame < TIMERS_BUDGET && (waits || trees.some(isAnimated));
      if (busy) lastCause = frame;
      else if (!wasBusy && (!changed || frame - lastCause > CHANGES_BUDGET)) return true;
      wasBusy = busy;
    }
    return false;
  } finally {
    observer.disconnect();
  }
}

const settle = async (since, budget, hurry) => ({
  quiet: await quiet(since, budget, hurry),
  downloads: ask("downloads") ?? 0,
  messages: ask("messages", since) ?? [],
});

const imagesLoaded = () =>
  Promise.allSettled([...document.images].filter((image) => !image.complete).map((i) => i.decode()));

// Says whether any timer ran, and whether something else now lies under the pointer. Where nobody
// watches the network, images are waited for here, since they move the layout.
async function advanceClock(duration, pointer, awaitImages, since) {
  if (awaitImages) await imagesLoaded();
  const before = elementAt(pointer);
  const ran = ask("advance", duration) > 0;
  if (awaitImages) await imagesLoaded();
  return { ran, moved: elementAt(pointer) !== before, messages: ask("messages", since) ?? [] };
}
