// An element's state: its own, ARIA's, what only a class or a cursor tells, and why it is invalid.

const MAX_VALUE_CHARS = 4000;
const ARIA_FLAGS = {
  checked: "checked", selected: "selected", pressed: "pressed", disabled: "disabled",
  required: "required", readonly: "readonly", busy: "busy", multiselectable: "multiple",
};
const OPEN_CLASSES = ".open, .is-open, .expanded, .is-expanded, [class$='--open']";
const MAX_LINE_PIXELS = 60;
const SHOWN_ROLES = /dialog|^(alert|progressbar|meter)$/;
const CHOICE_STATES = ["selected", "checked", "pressed", "current", "expanded", "collapsed"];
// "tab-active", "is-active", "isActive" and "Tab_active__x1", but not "inactive" or "hover:active".
const STATE_CLASS =
  /^(?:[\w-]*[-_]|is)?(active|selected|checked|current|chosen|disabled)(?:__[\w-]+)?$/i;
const NEGATED_CLASS =
  /(^|[-_])(not?|non|un|in|has|with|text|bg|fill|stroke|border|enter|leave|appear)[-_]/;
// By itself "on" can mean anything.
const SWITCHED_ON = ":is(.on, .is-on):is([class*=switch], [class*=toggle])";
const STATE_ATTRIBUTES =
  "[data-state=checked], [data-state=on], [data-state=active], [data-selected=true], [data-active=true]";

function ariaState(element, names, attrs) {
  for (const name of names) {
    if (!name.startsWith("aria-")) continue;
    const [key, value] = [name.slice(5), element.getAttribute(name)];
    if (key === "expanded") attrs[value === "true" ? "expanded" : "collapsed"] = "";
    else if (key === "valuenow" || key === "valuetext") attrs.value = value;
    else if (key === "current" && value !== "false") attrs.current = "";
    else if (value === "true" && Object.hasOwn(ARIA_FLAGS, key)) attrs[ARIA_FLAGS[key]] = "";
    else if (value === "mixed" && (key === "checked" || key === "pressed")) attrs[key] = value;
    else if ((key === "valuemin" || key === "valuemax") && value) attrs[key.slice(5)] = value;
    else if (key === "sort" && value && value !== "none") attrs.sort = value;
    else if (key === "invalid" && value && value !== "false") attrs.invalid = "";
  }
  if ("value" in attrs && element.ariaValueText) attrs.value = element.ariaValueText;
  if (!names.includes("role")) return;
  const role = element.getAttribute("role");
  const implied = role === element.localName || (role === "link" && element.localName === "a");
  if ((OPERABLE_ROLES.has(role) && !implied) || SHOWN_ROLES.test(role)) attrs.role = role;
}

const isMasked = (field) =>
  field.type === "password" || getComputedStyle(field).webkitTextSecurity !== "none";

function fieldState(field, tag, attrs) {
  const { type } = field;
  if (tag === "input" && type !== "text") attrs.type = type;
  if (TOGGLE_TYPES.has(type)) {
    if (field.indeterminate) attrs.checked = "mixed";
    else if (field.checked) attrs.checked ??= "";
  } else if (tag === "select") {
    if (field.multiple) attrs.multiple = "";
    else if (field.selectedOptions.length) attrs.value = namesOfOptions(field).get(field.selectedOptions[0]);
    if (!attrs.value) delete attrs.value;
  } else if (!BUTTON_TYPES.has(type)) {
    const held = field.files ? Array.from(field.files, (file) => file.name).join(", ") : field.value;
    const value = held.slice(0, MAX_VALUE_CHARS);
    if (value) attrs.value = isMasked(field) ? "*".repeat(value.length) : value;
    else delete attrs.value;
    if (type === "range") Object.assign(attrs, { min: attrs.min ?? (field.min || "0"), max: attrs.max ?? (field.max || "100") });
    if (field.readOnly) attrs.readonly = "";
    if (field === focusedElement()) attrs.focused = "";
  }
  if (field.required) attrs.required = "";
  if (field.matches(":user-invalid")) attrs.invalid = "";
}

function stateOf(element, tag, names = element.getAttributeNames(), editable = isEditingHost(element)) {
  const attrs = {};
  ariaState(element, names, attrs);
  if (tag === "input" || tag === "textarea" || tag === "select") fieldState(element, tag, attrs);
  else if (tag === "summary") attrs[element.parentElement?.open ? "expanded" : "collapsed"] = "";
  else if (tag === "progress" || tag === "meter") attrs.value = `${element.value}/${element.max}`;
  else if (editable) attrs.editable = "";
  if (CONTROL_TAGS.has(tag) && element.matches(":disabled")) attrs.disabled = "";
  if (element.willValidate) describeConstraints(element, attrs);
  return attrs;
}

function describeConstraints(field, attrs) {
  if (field.type === "number") {
    for (const key of ["min", "max"]) if (field[key]) attrs[key] = field[key];
  }
  const refused = field.matches(":user-invalid") || reportedInvalid.has(field);
  if (refused && field.validationMessage)
    Object.assign(attrs, { invalid: "", error: field.validationMessage });
}

// `reportValidity()` shows the browser's bubble too, and gives the field the focus.
const reportedInvalid = new WeakSet();
addEventListener(
  "invalid",
  ({ target }) => {
    setTimeout(() => target.matches?.(":focus") && reportedInvalid.add(target));
  },
  true,
);

// Struck words are no longer meant, and words on two colours are two things, as in a diff.
function describeLook(item, style, parentCursor) {
  if (item.cursor === "not-allowed" && parentCursor !== "not-allowed") item.attrs.disabled = "";
  if (!item.holdsText) return;
  const isPlain = /^(span|div|p|label|strike)$/.test(item.tag) && !item.element.control;
  if (isPlain && style.textDecorationLine.includes("line-through")) item.tag = "del";
  if (item.inline && alphaOf(style.backgroundColor)) item.fill = style.backgroundColor;
}

// "kit-active" may be only how a kit styles a pressed button. "tab-active" beside "tab" is a state.
function meansAState(name, element) {
  const prefix = /^(?!is[-_]active)(.+?)[-_]+active$/.exec(name)?.[1];
  if (!prefix || element.classList.contains(prefix)) return true;
  const differs = (other) =>
    other?.localName === element.localName && !other.classList.contains(name);
  return differs(element.previousElementSibling) || differs(element.nextElementSibling);
}

function statesInClasses(element) {
  const names = classesOf(element).filter(
    (name) => STATE_CLASS.test(name) && !NEGATED_CLASS.test(name) && meansAState(name, element),
  );
  return names.map((name) => STATE_CLASS.exec(name)[1].toLowerCase());
}

// A step of a wizard, or a disabled button, has a state but no id. A panel's "active" only shows it.
const isShortLine = ({ element, rect, shown, children, holdsOperable }) =>
  shown &&
  !holdsOperable &&
  rect.height <= MAX_LINE_PIXELS &&
  children.some(hasWords) &&
  element.hasAttribute("class");

// A wrapper that holds nothing but a control may carry the control's class.
function describeStyledState({ element, attrs, operable, names = element.getAttributeNames() }) {
  if (LEAF_TAGS.has(element.localName) || element.matches("html, body") || "editable" in attrs)
    return;
  const parent = element.parentElement;
  const nodes =
    operable && parent?.childElementCount === 1 && parent !== document.body
      ? [element, parent]
      : [element];
  const states = nodes.flatMap(statesInClasses);
  if (element.matches(SWITCHED_ON)) states.push("checked");
  if (operable && element.matches(".unread, .is-unread")) attrs.unread = "";
  if (states.includes("disabled")) attrs.disabled = "";
  // An element that states its choice in ARIA uses "active" for the keyboard's place.
  const stated = CHOICE_STATES.some((state) => state in attrs || names.includes(`aria-${state}`));
  const chosen = states.some((state) => state !== "disabled") || element.matches(STATE_ATTRIBUTES);
  if (stated) return;
  if (chosen) attrs[states.includes("checked") ? "checked" : "selected"] = "";
  if (operable && element.matches(OPEN_CLASSES)) attrs.expanded = "";
}
