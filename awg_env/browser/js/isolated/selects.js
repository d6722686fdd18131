// Native selects: their options as they are shown, and choosing among them.

const MAX_OPTIONS = 500;
const MAX_OPTIONS_NAMED = 20;

const groupOf = (option) => option.closest("optgroup");
const shownOptions = (select) =>
  [...select.options].filter((option) => !option.hidden && !groupOf(option)?.hidden);

// What `select` calls each option. Those that share a text get their group's name, or a number.
function namesOfOptions(select) {
  const names = new Map();
  for (const [text, options] of Map.groupBy(select.options, (option) => squeeze(option.label))) {
    const groups = Map.groupBy(options, groupOf);
    const values = new Set(options.map((option) => option.getAttribute("value") ?? groupOf(option)));
    for (const [group, twins] of groups) {
      const prefix = group && groups.size > 1 && values.size > 1 ? `${squeeze(group.label)}: ` : "";
      const own = [...new Set(twins.map((twin) => twin.value))];
      for (const twin of twins) {
        const number = own.indexOf(twin.value) + 1;
        names.set(twin, prefix + text + (number > 1 && text ? ` (${number})` : ""));
      }
    }
  }
  return names;
}

function optionsOf(select) {
  const names = namesOfOptions(select);
  const items = [];
  for (const option of shownOptions(select).slice(0, MAX_OPTIONS)) {
    const attrs = {};
    if (option.selected && select.multiple) attrs.selected = "";
    if (option.matches(":disabled") && !select.matches(":disabled")) attrs.disabled = "";
    const group = groupOf(option);
    if (group && items.at(-1)?.element !== group) {
      items.push({ tag: "optgroup", element: group, attrs: {}, children: [group.label] });
    }
    const item = { tag: "option", element: option, attrs, children: [names.get(option)] };
    (group ? items.at(-1).children : items).push(item);
  }
  return items;
}

function findOption(select, id, wanted) {
  const [options, names] = [shownOptions(select), namesOfOptions(select)];
  const letters = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const text = squeeze(wanted);
  const tests = [
    (option) => names.get(option) === text,
    (option) => names.get(option).toLowerCase() === text.toLowerCase(),
    (option) => squeeze(option.label).toLowerCase() === text.toLowerCase(),
    (option) => option.value === wanted,
    // As in "Oregon > Portland" or "Portland (Oregon)".
    ({ label, parentElement: group }) =>
      group.label && [group.label + label, label + group.label].map(letters).includes(letters(text)),
  ];
  const found = options.filter(tests.find((test) => options.some(test)) ?? (() => false));
  const meant = [...new Set(found.map((option) => `"${names.get(option)}"`))];
  if (meant.length > 1) throw new Refusal(`Element ${id} has ${meant.join(" and ")}. Write one of those.`);
  return found[0];
}

// In a multiple select, one option is switched on or off, and a list replaces the selection.
function chosenOptions(select, id, wanted) {
  const single = findOption(select, id, wanted);
  const listed = select.multiple && !single && wanted.includes(",");
  const chosen = listed
    ? wanted.split(",").filter(squeeze).map((part) => findOption(select, id, part))
    : [single];
  if (!chosen.every(Boolean)) {
    const names = namesOfOptions(select);
    const some = shownOptions(select).slice(0, MAX_OPTIONS_NAMED).map((option) => names.get(option));
    throw new Refusal(`Element ${id} has no option "${wanted}". It has: ${some.join(", ")}.`);
  }
  const disabled = chosen.find((option) => option.matches(":disabled"));
  if (disabled) throw new Refusal(`The option "${squeeze(disabled.label)}" is disabled.`);
  if (!select.multiple || listed) return chosen;
  return [...select.options].filter((option) => option.selected !== (option === single));
}

let plannedChoice = null;

// The open list of a <select> is outside the page, where input events do not reach. So the
// selection is moved silently beside the option, and a real arrow key takes the last step.
function planChoice(select, index) {
  const choice = (plannedChoice = { select, index, changed: false, ended: new AbortController() });
  select.focus({ preventScroll: true });
  select.addEventListener("input", () => (choice.changed = true), { signal: choice.ended.signal });
  select.selectedIndex = index ? index - 1 : 1;
  return index ? "ArrowDown" : "ArrowUp";
}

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
    const dropped = toggled.length === 1 && toggled[0].selected && squeeze(toggled[0].label);
    const note = dropped && `The option "${dropped}" was selected, and now is not.`;
    return { toggle: toggled.map((option) => option.index), note };
  }
  return { key: planChoice(select, chosen[0].index) };
}

// On macOS an arrow key opens the list instead, and a page may swallow the key.
function finishSelecting() {
  const { select, index, changed, ended } = plannedChoice;
  ended.abort();
  if (changed) return;
  select.selectedIndex = index;
  announceChange(select);
}

function locateOption(id, index) {
  const option = elementFor(id).options[index];
  option.scrollIntoView({ block: "nearest", behavior: "instant" });
  return pointOn(option, id);
}
