// What an action needs from the page before and after its real input events.

const PICKER_FORMATS = {
  date: "2024-01-31", time: "13:45 or 1:45 PM", "datetime-local": "2024-01-31T13:45",
  month: "2024-01", week: "2024-W05", color: "#ff8800", range: "a number in its range",
};
const MAX_OPTIONS_NAMED = 20;

function elementFor(id) {
  const element = liveElement(id);
  if (!element) throw new Refusal(`Element ${id} is no longer on the page.`);
  return element;
}

function enabledElement(id) {
  const element = elementFor(id);
  if (isDisabled(element)) throw new Refusal(`Element ${id} is disabled.`);
  return element;
}

function pointOn(element, id) {
  const search = () => {
    const targets = [element, ...(element.labels ?? [])];
    const results = [];
    for (const target of targets) {
      results.push(findClickPoint(target, view.clip, true));
      if (results.at(-1).point) return results.at(-1);
    }
    return results.find((result) => result.blocker) ?? {};
  };
  const { point, blocker } = search();
  if (point) return point;
  if (blocker) throw new Refusal(`Element ${id} is covered by ${nameBlocker(blocker)}.`);
  throw new Refusal(`Element ${id} is no longer visible.`);
}

const INERT_NOTE = "The click landed outside the open menu, and did not reach the element.";

// The point may carry a `note` for the history.
function locate(id, toOperate) {
  const element = toOperate ? enabledElement(id) : elementFor(id);
  hoveredElement = toOperate ? null : element;
  if (element === document.documentElement) {
    const point = pointOutside((node) => idOfElement.has(node));
    if (!point) throw new Refusal(`Element ${id} is no longer visible.`);
    return point;
  }
  const point = pointOn(element, id);
  const isInert = toOperate && elementAt(point) === document.documentElement;
  return isInert ? { ...point, note: INERT_NOTE } : point;
}

const takesKeys = (element) =>
  element.isContentEditable ||
  !!element.editContext ||
  element.localName === "textarea" ||
  (element.localName === "input" &&
    /^(text|search|url|tel|email|password|number)$/.test(element.type));

// Comboboxes, code editors and terminals hand their keys to a field that is kept out of sight.
function mayPassKeysOn(element) {
  if (element.matches("a, button, input, summary, [role=button]")) return false;
  if (/box$/.test(element.getAttribute("role"))) return true;
  if ([...element.querySelectorAll("*")].some(takesKeys)) return true;
  const widget = element.parentElement?.parentElement ?? element;
  const hidden = (field) => takesKeys(field) && !idOfElement.has(field);
  return [...widget.querySelectorAll("input, textarea, [contenteditable]")].some(hidden);
}

function toIsoDate(text) {
  const pad = (number) => String(number).padStart(2, "0");
  const numbers = /^(\d{1,4})\s*[-/.年]\s*(\d{1,2})\s*[-/.月]\s*(\d{1,4})日?$/.exec(text)?.slice(1);
  if (!numbers) {
    const date = /[a-z]{3}.*\d{4}/i.test(text) ? new Date(text) : new Date(NaN);
    return `${date.getFullYear()}-${pad(date.getMonth() + 1)}-${pad(date.getDate())}`;
  }
  if (numbers[0].length === 4) return `${numbers[0]}-${pad(numbers[1])}-${pad(numbers[2])}`;
  // 01/02/2024 is read in the order that the field itself shows.
  const order = new Intl.DateTimeFormat().formatToParts().map((part) => part.type);
  const dayFirst = order.indexOf("day") < order.indexOf("month");
  return `${numbers[2]}-${pad(numbers[dayFirst ? 1 : 0])}-${pad(numbers[dayFirst ? 0 : 1])}`;
}

function toIsoTime(text) {
  const match = /^(\d{1,2})(?::(\d\d)(:\d\d)?)?\s*(?:([ap])\.?m\.?)?$/i.exec(text);
  if (!match) return text;
  const [, hour, minute = "00", second = "", half] = match;
  const hours = half && hour <= 12 ? (hour % 12) + (/p/i.test(half) ? 12 : 0) : hour;
  return `${String(hours).padStart(2, "0")}:${minute}${second}`;
}

function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

// A picker's segments differ by locale and take no free text, so its value is set whole.
function setPicker(field, text) {
  const [day, ...clock] = text.split(/T|\s+(?=\d{1,2}:)/);
  const value =
    { date: toIsoDate(text), time: toIsoTime(text), color: text.toLowerCase(),
      "datetime-local": `${toIsoDate(day)}T${toIsoTime(clock.join(""))}` }[field.type] ?? text;
  const trial = field.cloneNode();
  trial.value = value;
  const accepted = /color|range/.test(field.type) ? trial.value === value : trial.value;
  if (text && !accepted) {
    throw new Refusal(`This ${field.type} field takes ${PICKER_FORMATS[field.type]}.`);
  }
  field.focus({ preventScroll: true });
  field.value = text ? value : "";
  pickedValue = field.value;
  announceChange(field);
}

// Returns the point to click before typing, a slider's goal, or null if the value has been set.
function beginTyping(id, text) {
  const point = pointOn(enabledElement(id), id);
  const element = (typedField = fieldBehind(elementFor(id)));
  if (element.readOnly) throw new Refusal(`Element ${id} is read-only. Try click('${id}').`);
  if (element.localName === "input" && element.type in PICKER_FORMATS) {
    setPicker(element, text.trim());
    return null;
  }
  if (elementAt(point) === document.documentElement) {
    throw new Refusal(`Element ${id} is behind an open menu. Click outside the menu first.`);
  }
  if (isAriaSlider(element)) return beginSliding(element, id, text);
  if (element.localName === "select") throw new Refusal(`Write select('${id}', option).`);
  if (!takesKeys(element) && !mayPassKeysOn(element)) {
    throw new Refusal(`Element ${id} is not a text field. Try click('${id}').`);
  }
  if (element.type === "number" && text.trim() && Number.isNaN(Number(text))) {
    throw new Refusal(`Element ${id} takes a number.`);
  }
  focusBeforeClick = focusedElement();
  return point;
}
let focusBeforeClick = null;

// The click may have moved the focus to a stand-in, as search overlays and code editors do.
function focusForTyping(id) {
  const element = liveElement(id) && fieldBehind(liveElement(id));
  let field = focusedElement();
  const moved = field !== focusBeforeClick || !element || contains(element, field);
  if (element && takesKeys(element) && !(moved && field && takesKeys(field))) {
    element.focus({ preventScroll: true });
    field = focusedElement();
  }
  if (!field || !takesKeys(field)) throw new Refusal(`Element ${id} was clicked, but takes no text.`);
  const multiline = field.localName !== "input";
  const isSegment = field.getAttribute("role") === "spinbutton";
  typedField = field;
  // An editor's hidden textarea is empty whatever the editor holds.
  const empty = !multiline && !field.value && !field.validity.badInput;
  return { multiline: multiline && !isSegment, empty, drawn: isDrawnEditor(field), masked: isMasked(field) };
}

function findOption(select, wanted) {
  const options = [...select.options].filter((option) => !option.hidden);
  const text = squeeze(wanted);
  return (
    options.find((option) => squeeze(option.label) === text) ??
    options.find((option) => squeeze(option.label).toLowerCase() === text.toLowerCase()) ??
    options.find((option) => option.value === wanted)
  );
}

function chosenOptions(select, id, wanted) {
  const single = findOption(select, wanted);
  const listed = select.multiple && !single && wanted.includes(",");
  const chosen = listed
    ? wanted.split(",").filter(squeeze).map((part) => findOption(select, part))
    : [single];
  if (!chosen.every(Boolean)) {
    const names = [...select.options].slice(0, MAX_OPTIONS_NAMED).map((o) => squeeze(o.label));
    throw new Refusal(`Element ${id} has no option "${wanted}". It has: ${names.join(", ")}.`);
  }
  const disabled = chosen.find((option) => option.matches(":disabled"));
  if (disabled) throw new Refusal(`The option "${squeeze(disabled.label)}" is disabled.`);
  return select.multiple && !listed ? [...select.selectedOptions, ...chosen] : chosen;
}

let plannedChoice = null;

// The open list of a <select> is outside the page, where input events do not reach. So the
// selection is moved silently beside the option, and a real arrow key takes the last step.
function beginSelecting(id, wanted) {
  const select = enabledElement(id);
  if (select.localName !== "select") {
    throw new Refusal(`Element ${id} is not a native select. Write click('${id}'), then click an option.`);
  }
  pointOn(select, id);
  const chosen = chosenOptions(select, id, wanted);
  const options = [...select.options];
  if (options.every((option) => option.selected === chosen.includes(option))) return {};
  select.focus({ preventScroll: true });
  if (select.multiple) {
    const toggled = options.filter((option) => option.selected !== chosen.includes(option));
    return { toggle: toggled.map((option) => option.index) };
  }
  const choice = (plannedChoice = { select, index: chosen[0].index, changed: false });
  select.addEventListener("input", () => (choice.changed = true), { once: true });
  const key = choice.index ? "ArrowDown" : "ArrowUp";
  select.selectedIndex = choice.index ? choice.index - 1 : 1;
  return { key };
}

// On macOS an arrow key opens the list instead, and a page may swallow the key.
function finishSelecting() {
  const { select, index, changed } = plannedChoice;
  if (changed) return;
  select.selectedIndex = index;
  announceChange(select);
}

function locateOption(id, index) {
  const option = elementFor(id).options[index];
  option.scrollIntoView({ block: "nearest", behavior: "instant" });
  return pointOn(option, id);
}
