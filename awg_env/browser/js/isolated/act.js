// What an action needs from the page before and after its real input events.

const PICKER_FORMATS = {
  date: "2024-01-31", time: "13:45 or 1:45 PM", "datetime-local": "2024-01-31T13:45",
  month: "2024-01", week: "2024-W05", color: "#ff8800", range: "a number in its range",
};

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
  const set = field.value;
  announceChange(field);
  return set;
}

const isAriaSlider = (element) =>
  element.getAttribute("role") === "slider" && element.localName !== "input";

function sliderRange(slider) {
  const number = (name, absent) => Number(slider.getAttribute(`aria-value${name}`) ?? absent);
  return { value: number("now", NaN), min: number("min", 0), max: number("max", 100) };
}

function beginSliding(slider, id, text) {
  const { min, max } = sliderRange(slider);
  const wanted = text.trim() ? Number(text) : NaN;
  if (!(wanted >= min && wanted <= max))
    throw new Refusal(`Element ${id} takes a number from ${min} to ${max}.`);
  slider.focus({ preventScroll: true });
  return { slideTo: wanted };
}

// The slider's value, where its thumb is, and how many pixels of its track one unit takes.
async function readSlider(id) {
  await nextFrame();
  const slider = elementFor(id);
  const { value, min, max } = sliderRange(slider);
  const vertical = slider.getAttribute("aria-orientation") === "vertical";
  const length = (node) => node.getBoundingClientRect()[vertical ? "height" : "width"];
  const rect = slider.getBoundingClientRect();
  const isTrack = length(slider) > 3 * Math.min(rect.width, rect.height);
  const track = isTrack
    ? slider
    : (closest(slider, (node) => length(node) > 2 * length(slider)) ?? slider);
  const backwards = vertical || getComputedStyle(slider).direction === "rtl";
  const unit = ((backwards ? -1 : 1) * length(track)) / (max - min || 1);
  const thumb = centreOf(rect);
  if (isTrack) thumb[vertical ? "y" : "x"] += (value - (min + max) / 2) * unit;
  return { value, thumb, unit: vertical ? [0, unit] : [unit, 0] };
}
