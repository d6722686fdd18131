// Starts MiniWoB episodes in a tab that stays open. Runs in the scope of browser/js/page.
//
// Navigating costs three times as much as rewriting the document in place. The rewrite parses the
// page and runs all of its scripts again, after the globals of the last episode have been wiped,
// so an episode starts as it would in a new tab.

const NEVER = 2 ** 30;
const STILLNESS = `<style>
  #reward-display, #click-canvas, #sync-task-cover { display: none !important }
  *, ::before, ::after { transition: none !important; animation-duration: 0s !important }
</style>`;

const pages = new Map();
const icons = new Map();
let pristine = null;

// Built-ins that the pages or their libraries extend.
const shared = () => [window, Math, Array.prototype, String.prototype, Number.prototype];

function restoreGlobals() {
  pristine ??= shared().map((object) => new Set(Object.getOwnPropertyNames(object)));
  shared().forEach((object, index) => {
    for (const name of Object.keys(object)) {
      // A global made by `var` or `function` cannot be deleted.
      if (!pristine[index].has(name) && !Reflect.deleteProperty(object, name)) {
        object[name] = undefined;
      }
    }
  });
  window.name = "";
  // For scripts that draw numbers while they load, before the episode's seed is set.
  let state = 1;
  Math.random = () => (state = (state * 48271) % 2147483647) / 2147483647;
}

// An icon set by `content: url(...)` has no size until it has loaded, and a background does not
// show. So all load first.
async function loadIcons(task) {
  if (icons.has(task)) return;
  const images = [];
  for (const sheet of document.styleSheets) {
    for (const rule of sheet.cssRules) {
      const url = /url\("(.*?)"\)/.exec(rule.style?.content || rule.style?.backgroundImage)?.[1];
      if (url) images.push(Object.assign(new Image(), { src: new URL(url, sheet.href ?? location) }));
    }
  }
  await Promise.allSettled(images.map((image) => image.decode()));
  icons.set(task, images);
}

async function preparePage(path) {
  const html = await (await fetch(path)).text();
  return html.replace("</head>", `${STILLNESS}</head>`);
}

async function startEpisode({ task, seed, dataMode }) {
  const path = `/miniwob/${task}.html`;
  if (!pages.has(path)) pages.set(path, await preparePage(path));
  document.open();
  // That dropped their listeners, each of which would keep a whole episode's scripts alive.
  for (const target of [window, document]) handlersOf.delete(target);
  rewind();
  restoreGlobals();
  if (location.pathname + location.hash !== path) history.replaceState(null, "", path);
  const loaded = new Promise((resolve) => listen(window, "load", resolve));
  // The click trail and the countdown belong to the score board, which is hidden.
  listen(document, "DOMContentLoaded", () => {
    core.canvasDrawClick = core.countdownTimer = () => {};
  });
  document.write(pages.get(path));
  document.close();
  await loaded;
  // The page's own load handler runs after ours, in the same task.
  await scheduler.postTask(() => {}, { priority: "user-blocking" });
  await loadIcons(task);
  core.EPISODE_MAX_TIME = NEVER;
  core.setDataMode(dataMode);
  Math.seedrandom(seed);
  core.startEpisodeReal();
  const goal = core.getUtterance();
  return goal.utterance ?? goal;
}

serve("report", () => (window.WOB_DONE_GLOBAL ? WOB_RAW_REWARD_GLOBAL : null));
Object.defineProperty(window, "awgStartEpisode", { value: startEpisode });
