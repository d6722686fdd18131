// Tells the walker which elements scripts have made operable. The flags match operable.js.
const CLICK = 1, PRESS = 2, HOVER = 4, DELEGATES = 8;
const AIMS = 64, WHEEL = 128, MENU = 256, MOVE = 512, IDLE = 1024, LISTENS = 2048;
const KEYS = 4096, CUTS = 8192, FOCUS = 16384;
const FLAG_OF = {
  __proto__: null,
  click: CLICK, dblclick: CLICK,
  mousedown: PRESS, mouseup: PRESS, pointerdown: PRESS, pointerup: PRESS,
  mouseenter: HOVER, mouseover: HOVER, pointerenter: HOVER,
  pointerover: MOVE, mousemove: MOVE, pointermove: MOVE, wheel: WHEEL, contextmenu: MENU,
  keydown: KEYS, keypress: KEYS, keyup: KEYS, cut: CUTS, focus: FOCUS,
};
const DELEGATED = "delegated";
const handlersOf = newWeakMap();
const sourceOf = uncurry(Function.prototype.toString);

function remember(target, key, flag) {
  if (!handlersOf.has(target)) {
    handlersOf.set(target, []);
    listen(target, "awg:probe", answerProbe);
  }
  const handlers = handlersOf.get(target);
  for (let index = 0; index < handlers.length; index++) {
    if (handlers[index].key === key && handlers[index].flag === flag) return handlers[index];
  }
  return (handlers[handlers.length] = { key, flag, count: 0 });
}

const selectorsNamedBy = (handler) =>
  (handler.selectors ??= Array.from(
    sourceOf(handler.key).matchAll(
      /(!\s*[\w.]*)?\.(?:(?:closest|matches)\((["'`])(.+?)\2|target\.classList\.contains\(["'`]([\w-]+))/g,
    ),
    // A negated test is "the click was outside", which makes nothing operable.
    (match) => (match[1] ? "" : (match[3] ?? `.${match[4]}`)),
  ).filter(Boolean));

// A handler that serves descendants names them: to jQuery, or in a call such as closest(".row").
function delegatedSelectors(target, handlers) {
  const selectors = [];
  const store = Object.keys(target).find((key) => key.startsWith("jQuery") && target[key]?.events);
  const events = store ? target[store].events : window.jQuery?._data?.(target, "events");
  for (const type of ["click", "mousedown"]) {
    for (const { selector } of events?.[type] ?? []) if (selector) selectors.push(selector);
  }
  for (const handler of handlers) {
    if (handler.count < 1 || handler.flag > PRESS || typeof handler.key !== "function") continue;
    selectors.push(...selectorsNamedBy(handler));
    selectors.push(...(handler.tests ??= selectorsInTests(sourceOf(handler.key))));
  }
  return selectors;
}

function markMatches(target, selectors, flag) {
  let found = false;
  for (const selector of selectors) {
    try {
      const scoped = selector.replace(/^\s*>/, ":scope >");
      for (const element of (target === window ? document : target).querySelectorAll(scoped)) {
        remember(element, DELEGATED, flag).count = 1;
        found = true;
      }
    } catch {
      // jQuery knows selectors that the browser does not.
    }
  }
  return found;
}

function answerProbe() {
  const handlers = handlersOf.get(this);
  let flags = 0;
  for (let index = 0; index < handlers.length; index++) {
    if (handlers[index].count > 0) flags |= handlers[index].flag;
  }
  try {
    if (flags & (CLICK | PRESS) && markMatches(this, delegatedSelectors(this, handlers), CLICK)) flags |= DELEGATES;
    flags = revisedFlags(this, handlers, flags);
  } catch {
    // The page has replaced a built-in. Its direct handlers are still reported.
  }
  reply(flags);
}

function watchListeners(name, change) {
  EventTarget.prototype[name] = new Proxy(EventTarget.prototype[name], {
    apply(native, self, args) {
      const result = apply(native, self, args);
      const flag = typeof args[0] === "string" && FLAG_OF[args[0]];
      if (flag && args[1]) {
        const handler = remember(self ?? window, args[1], flag);
        if (handler.count + change >= 0) handler.count += change;
        // `document.open()` drops the probe's listener from the window and the document.
        listen(self ?? window, "awg:probe", answerProbe);
      }
      return result;
    },
  });
}
watchListeners("addEventListener", 1);
watchListeners("removeEventListener", -1);

for (const prototype of [HTMLElement.prototype, SVGElement.prototype, Document.prototype]) {
  for (const type in FLAG_OF) {
    const native = Object.getOwnPropertyDescriptor(prototype, `on${type}`);
    Object.defineProperty(prototype, `on${type}`, {
      ...native,
      set(handler) {
        const previous = apply(native.get, this, []);
        apply(native.set, this, [handler]);
        if (previous) remember(this, previous, FLAG_OF[type]).count = 0;
        if (handler) remember(this, handler, FLAG_OF[type]).count = 1;
      },
    });
  }
}

// Handlers that a framework keeps on an element and serves from its root.
// React, Solid and Svelte name the event in a property. Inferno and React keep a table of them.
const HANDLER_TABLE = /^(__react(Props|EventHandlers)\$|\$EV$)/;
const HANDLER_PROPERTY = /^(?:\$\$|__)([a-z]+)$/;
const REACT_ROOT = /^(_reactListening|__reactContainer\$|_reactRootContainer$)/;
const EMPTY_FUNCTION = /^(function\s*[\w$]*\s*\(\s*\)|\(\s*\)\s*=>)\s*\{\s*\}$/;
const READS_TARGET = /\.target\b|\{\s*target\b|\.composedPath\(|elementFromPoint\(/;
const READS_DATA = /target\.(?:dataset\.([a-z]+)\b|(?:get|has)Attribute\(["'`]data-([\w-]+))/g;
const TESTS_TAG = /target\.(?:tagName|nodeName|localName)\s*===?\s*["'`](\w+)/g;
const { keys: keysOf } = Object;
const servedFlags = newWeakMap();
let lastNoted = null;

// These properties of the window are not watched, so it answers probes from the start.
const WINDOW_HANDLERS = ["onclick", "onmousedown", "onmouseup", "onpointerdown", "onpointerup"];
remember(window, DELEGATED, 0);

function flagsOfTable(table) {
  let flags = 0;
  for (const name in table) {
    if (!name.startsWith("on") || !table[name]) continue;
    flags |= FLAG_OF[name.slice(2).toLowerCase().replace("double", "dbl")];
  }
  return flags;
}

// Runs on an ancestor that has handlers, as a probe passes it on the way down to an element.
function noteServedHandlers(probe) {
  const element = (lastNoted = probe.target);
  let flags = 0;
  try {
    for (const key of element instanceof Element ? keysOf(element) : []) {
      if (HANDLER_TABLE.test(key)) flags |= flagsOfTable(element[key]);
      else if (element[key]) flags |= FLAG_OF[HANDLER_PROPERTY.exec(key)?.[1]];
    }
  } catch {
    // The page has replaced a built-in. Its direct handlers are still reported.
  }
  if (flags) remember(element, DELEGATED, 0);
  if (flags || servedFlags.has(element)) servedFlags.set(element, flags);
}

// Tests such as `event.target.dataset.day` name what a handler serves, as a selector would.
function selectorsInTests(source) {
  const data = Array.from(source.matchAll(READS_DATA), (match) => `[data-${match[1] ?? match[2]}]`);
  const tags = Array.from(source.matchAll(TESTS_TAG), (match) => match[1]);
  return [...data, ...tags.filter((tag) => /^(li|td|th|tr|img)$/i.test(tag))];
}

function revisedFlags(target, handlers, flags) {
  const served = servedFlags.get(target) ?? 0;
  const onWindow = target === window && WINDOW_HANDLERS.some((name) => window[name]);
  const listens = flags & (CLICK | PRESS) || onWindow ? LISTENS : 0;
  // One ancestor's listener is enough, and each further one would slow every probe below it.
  if (listens && lastNoted !== target) listen(target, "awg:probe", noteServedHandlers, true);
  // A root listens to every kind of event, on behalf of its descendants.
  if (keysOf(target).some((key) => REACT_ROOT.test(key))) return served | listens;
  let own = target === window && (window.onkeydown || window.onkeypress) ? KEYS : 0;
  for (const handler of handlers) {
    if (handler.count < 1) continue;
    handler.source ??= typeof handler.key === "function" ? sourceOf(handler.key) : "";
    handler.says ??= EMPTY_FUNCTION.test(handler.source)
      ? handler.flag === CLICK && IDLE
      : handler.flag | (READS_TARGET.test(handler.source) && !(handler.flag & (WHEEL | KEYS | CUTS | FOCUS)) && AIMS);
    own |= handler.says;
    if (handler.source && handler.flag & (HOVER | MENU | KEYS)) {
      markMatches(target, selectorsNamedBy(handler), handler.flag);
    }
  }
  return own | served | listens | (flags & DELEGATES);
}

// A person sees into closed shadow roots, so they are opened, but only to us.
const closedHosts = newWeakMap();
const nativeShadowRoot = Object.getOwnPropertyDescriptor(Element.prototype, "shadowRoot");
Element.prototype.attachShadow = new Proxy(Element.prototype.attachShadow, {
  apply(native, host, args) {
    if (args[0]?.mode !== "closed") return apply(native, host, args);
    closedHosts.set(host, true);
    return apply(native, host, [{ ...args[0], mode: "open" }]);
  },
});
Object.defineProperty(Element.prototype, "shadowRoot", {
  ...nativeShadowRoot,
  get() {
    return closedHosts.has(this) ? null : apply(nativeShadowRoot.get, this, []);
  },
});

// Tells the walker when a script has parsed markup that may hold a closed shadow root.
const includes = uncurry(String.prototype.includes);
let parsedClosedRoot = false;

for (const [owner, name] of [
  [Element.prototype, "setHTMLUnsafe"],
  [ShadowRoot.prototype, "setHTMLUnsafe"],
  [Document, "parseHTMLUnsafe"],
]) {
  owner[name] &&= new Proxy(owner[name], {
    apply(native, self, args) {
      parsedClosedRoot ||= typeof args[0] !== "string" || includes(args[0], "closed");
      return apply(native, self, args);
    },
  });
}

serve("markup", () => {
  const news = parsedClosedRoot;
  parsedClosedRoot = false;
  return news;
});
