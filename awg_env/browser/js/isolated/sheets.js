// What style sheets say is operable: whatever shows something, or gets a pointer, when it is hovered
// or focused. Each finding is [selector of the trigger, selector of what it shows or "", clue].

const SHOWING_PROPERTY =
  /^(display|visibility|opacity|(max-)?(height|width)|transform|translate|scale|left|right|top|bottom|clip|clip-path|grid-template-rows)$/;
const USER_STATE = /(?<!\\):(hover|focus-within|focus)(?![\w-])/g;
const LIST_OF_STATES = /:(?:not|is|where)\((?:\s*:[\w-]+,?)+\)/g;
const findingsByAddress = new Map();
const findingsOfInlineSheet = new WeakMap();

// Where the selector that holds this place begins, which may be inside ":is(…)" or after a comma.
function startOfSelector(text, place) {
  for (let depth = 0; place > 0; place--) {
    const sign = text[place - 1];
    if (sign === ")") depth++;
    else if ((sign === "(" && !depth--) || (sign === "," && !depth)) break;
  }
  return place;
}

function* findingsInRule(written, style) {
  const selector = written.replace(LIST_OF_STATES, (list) => (list.includes(":hover") ? ":hover" : list));
  const subject = `:is(${selector.replace(USER_STATE, ":is(*)")})`;
  if (OPERATING_CURSORS.test(style.cursor) && selector.includes(":hover")) {
    yield [subject, "", POINTER];
  }
  if (![...style].some((name) => SHOWING_PROPERTY.test(name))) return;
  const { display, visibility, opacity } = style;
  const shows = (display && display !== "none") || visibility === "visible" || opacity === "1";
  // Escapes and strings can hold any sign.
  const plain = selector.replace(/\\.|"[^"]*"/g, (text) => "_".repeat(text.length));
  for (const { 0: state, index } of plain.matchAll(USER_STATE)) {
    const start = startOfSelector(plain, index);
    const [own, rest] = [selector.slice(start, index), plain.slice(index + state.length)];
    if (!/[^\s>+~]$/.test(own) || !/^[\s>+~]|[^,][\s>+~]/.test(rest)) continue;
    const trigger = {
      ":hover": `:is(${own})`,
      ":focus": `:is(${own})[tabindex]`,
      ":focus-within": `:is(${own}, ${own} *)[tabindex]`,
    }[state];
    // A class such as Tailwind's "group" is also on many elements that have nothing to show.
    const isSure = shows && state === ":hover" && /^[\s>+~]/.test(rest) && !/^[^(]*\)/.test(rest);
    yield [trigger, isSure ? "" : subject, HOVER];
  }
}

function findingsInRules(rules, outer = "", found = []) {
  for (const rule of rules) {
    if (rule.media?.length && !matchMedia(rule.media.mediaText).matches) continue;
    const own = rule.selectorText ?? rule.start;
    const selector = own && outer ? own.replace(/(?<!\\)&|:scope/g, () => `:is(${outer})`) : (own ?? outer);
    if (/:hover|:focus/.test(selector) && rule.style) found.push(...findingsInRule(selector, rule.style));
    findingsInRules(rule.cssRules ?? readableRules(rule.styleSheet) ?? [], selector, found);
  }
  return found;
}

// Null for a sheet from another origin. Python fetches those, and hands them to `learnSheet`.
function readableRules(sheet) {
  try {
    return sheet?.cssRules;
  } catch {
    return null;
  }
}

const unreadSheets = () =>
  [...document.styleSheets]
    .filter((sheet) => !findingsByAddress.has(sheet.href) && !readableRules(sheet))
    .map((sheet) => sheet.href);

// What earlier documents found still holds for a sheet that the browser took from its cache.
function recallSheets(known) {
  for (const key in known) {
    const load = performance.getEntriesByName(key.split(" ")[0], "resource").at(-1);
    if (load?.deliveryType === "cache") findingsByAddress.set(key, known[key]);
  }
}

function learnSheet(address, text) {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text);
  findingsByAddress.set(address, findingsInRules(sheet.cssRules));
}

function findingsInSheet(sheet) {
  const rules = readableRules(sheet);
  if (!rules) return findingsByAddress.get(sheet.href) ?? [];
  if (!sheet.href && !findingsOfInlineSheet.has(sheet)) findingsOfInlineSheet.set(sheet, new Map());
  const known = sheet.href ? findingsByAddress : findingsOfInlineSheet.get(sheet);
  const key = `${sheet.href} ${rules.length}`;
  if (!known.has(key)) known.set(key, findingsInRules(rules));
  return known.get(key);
}

function isOutOfSight(node, trigger) {
  if (!node.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return true;
  const clips = (outer) => outer === trigger || getComputedStyle(outer).overflow !== "visible";
  const pane = closest(node, clips);
  const bounds = pane && getComputedStyle(pane).overflow !== "visible" ? pane : node;
  const rect = intersect(node.getBoundingClientRect(), bounds.getBoundingClientRect());
  return areaOf(rect) <= 1 || rect.right < 0 || isScreenReaderOnly(getComputedStyle(node));
}

function hasSomethingToShow(trigger, subject) {
  const reachesOut = /[+~]|:has\(/.test(subject) || trigger.hasAttribute("tabindex");
  const nodes = [...(reachesOut ? trigger.parentNode : trigger).querySelectorAll(subject)];
  const isShowing = idOfElement.has(trigger) && trigger.matches(":hover, :focus");
  return nodes.some((node) => isShowing || isOutOfSight(node, trigger));
}

// `known` holds the findings of each document or shadow tree, for one walk.
function cluesInSheets(element, known) {
  const root = element.getRootNode();
  if (!known.has(root)) {
    const findings = [...root.styleSheets, ...root.adoptedStyleSheets].flatMap(findingsInSheet);
    known.set(root, { findings, any: [...new Set(findings.map(([trigger]) => trigger))].join() });
  }
  const { findings, any } = known.get(root);
  let clues = 0;
  for (const [trigger, subject, clue] of any && element.matches(any) ? findings : []) {
    if (element.matches(trigger) && (!subject || hasSomethingToShow(element, subject))) clues |= clue;
  }
  return clues;
}
