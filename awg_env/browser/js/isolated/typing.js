// Typing: finding what takes the keys, keeping them there, and reading back what it then holds.
//
// Keys go to one of three kinds of receiver. A "field" is the browser's own, with a text that can
// be selected. An "editor" draws its text and keeps a selection of its own. Whatever else listens,
// such as a terminal or a grid's cell, gets bare "keys".

const MAX_SHOWN_CHARS = 1000;
const HOLDS_ITS_VALUE = "td, [role=gridcell], [role=textbox], [role=searchbox]";
// What was typed into a terminal and not sent, which the next text replaces.
const unsentText = new WeakMap();
// The element that was named, the `field` that has the keys for now, and what has happened so far.
let typing = null;

const takesKeys = (element) =>
  element.isContentEditable ||
  !!element.editContext ||
  element.localName === "textarea" ||
  (element.localName === "input" &&
    /^(text|search|url|tel|email|password|number)$/.test(element.type));

// Comboboxes and texts that are edited in place hand their keys to a field that does not show yet.
function mayPassKeysOn(element) {
  if (/box$/.test(element.getAttribute("role")) || hears(element, FOCUS)) return true;
  if ([...element.querySelectorAll("*")].some(takesKeys)) return true;
  const widget = element.parentElement?.parentElement ?? element;
  const hidden = (field) => takesKeys(field) && !idOfElement.has(field);
  return [...widget.querySelectorAll("input, textarea, [contenteditable]")].some(hidden);
}

const hears = (target, flag) =>
  probe(target) & flag ||
  target.getAttributeNames?.().some((name) => HINT_OF_ATTRIBUTE[name] & flag);

// Elsewhere, letters would only set off a page's shortcuts.
function listensToKeys(element) {
  const role = element.getAttribute("role");
  if (OPERABLE_ROLES.has(role) && !/^(textbox|searchbox|spinbutton)$/.test(role)) return false;
  const cell = element.closest("[tabindex], [role=gridcell], [role=grid] td, [role=textbox], canvas");
  if (cell?.textContent.trim() !== element.textContent.trim()) return false;
  return !!closest(element, (node) => hears(node, KEYS)) || hears(document, KEYS) || hears(window, KEYS);
}

// Returns the point to click before typing, a slider's goal, or null if the value has been set.
function beginTyping(id, text) {
  endTyping();
  const point = pointOn(enabledElement(id), id);
  const [target, field] = [elementFor(id), fieldBehind(elementFor(id))];
  typing = { id, target, field, boxes: [], name: nameOfField(field), before: focusedElement() };
  typing.masked = isMasked(field);
  if (field.readOnly) throw new Refusal(`Element ${id} is read-only. Try click('${id}').`);
  if (field.localName === "input" && field.type in PICKER_FORMATS) {
    typing.picked = setPicker(field, text.trim());
    return null;
  }
  if (elementAt(point) === document.documentElement) {
    throw new Refusal(`Element ${id} is behind an open menu. Click outside the menu first.`);
  }
  if (isAriaSlider(field)) return beginSliding(field, id, text);
  if (field.localName === "select") throw new Refusal(`Write select('${id}', option).`);
  const isPressed = field.matches("a, button, input, summary, [role=button]");
  if (!takesKeys(field) && (isPressed || !(mayPassKeysOn(field) || listensToKeys(field)))) {
    throw new Refusal(`Element ${id} is not a text field. Try click('${id}').`);
  }
  if (field.type === "number" && text.trim() && Number.isNaN(Number(text))) {
    throw new Refusal(`Element ${id} takes a number.`);
  }
  return { point, isField: takesKeys(field) };
}

const nameOfField = (field) => accessibleName(field).toLowerCase().replace(/\P{L}/gu, "");

// A code or a date may be spread over boxes, each of which passes the focus on when it is full.
function isNextBox(field, next) {
  const group = closest(field, (node) => contains(node, next));
  const boxes = [...(group?.querySelectorAll("input:not([type=hidden]), [role=spinbutton]") ?? [])];
  if (!boxes.includes(field) || boxes[boxes.indexOf(field) + 1] !== next) return false;
  if (field.localName !== "input") return true;
  return [1, field.maxLength].includes(field.value.length) && ["", typing.name].includes(nameOfField(next));
}

// Whether the page has passed the focus on for this text, and not taken it away. `insists` says
// that the focus could not be brought back.
function standsIn(focus, insists) {
  const { target, field, name, before } = typing;
  if (!focus) return false;
  if (contains(field, focus) || contains(focus, field)) return takesKeys(focus) || !takesKeys(field);
  if (!takesKeys(focus)) return !takesKeys(field) && !target.isConnected;
  if (!takesKeys(field)) return !shownControls.has(focus) || (insists && focus !== before);
  if (isNextBox(field, focus)) return true;
  // A search overlay, or the same field drawn again.
  const other = nameOfField(focus);
  if (shownControls.has(focus) || !(other.includes(name) || name.includes(other))) return false;
  return insists || !findClickPoint(field, view.screen, false).point;
}

// Follows the focus to a stand-in, or else brings it back. False if neither can be done.
function holdFocus() {
  const { field } = typing;
  const isRight = (insists) => focusedElement() === field || standsIn(focusedElement(), insists);
  if (!isRight(false)) {
    typing.interrupted = true;
    (field.isConnected ? field : document.getElementById(field.id))?.focus({ preventScroll: true });
    if (!isRight(true)) return false;
    if (!field.isConnected) getSelection().modify("move", "forward", "documentboundary");
  }
  const focus = focusedElement();
  if (focus === field || !takesKeys(focus)) return true;
  if (takesKeys(field) && isNextBox(field, focus)) {
    typing.boxes.push(field);
    focus.select?.();
  } else typing.interrupted = true;
  Object.assign(typing, { field: focus, name: nameOfField(focus) });
  typing.masked ||= isMasked(focus);
  return true;
}

// Runs before the page sees a key or its text. A key's text goes where the focus then is, so only
// text that is already on its way elsewhere is lost.
function guardKey(event) {
  const aimedAt = focusedElement();
  const held = holdFocus();
  if (!held || focusedElement() !== aimedAt) event.stopImmediatePropagation();
  if (!held || (focusedElement() !== aimedAt && event.type !== "keydown")) {
    event.preventDefault();
    typing.lost = true;
  }
  typing.isNative ||= event.type === "beforeinput";
  if (event.key === "Enter" && typing.isEnding) endTyping();
}

// A button that got the focus in the middle of a space would be pressed as the key goes up.
function guardRelease(event) {
  if (takesKeys(typing.field) && !takesKeys(event.composedPath()[0])) event.preventDefault();
}

// Says what kind of receiver has the focus, and keeps the keys there until `endTyping`.
function takeFocus() {
  const { id, target } = typing;
  if (!holdFocus()) {
    throw new Refusal(`Element ${id} was clicked, but the page put the focus elsewhere. Nothing was typed.`);
  }
  const { field } = typing;
  if (!takesKeys(field) && !listensToKeys(field)) throw new Refusal(`Element ${id} was clicked, but takes no text.`);
  typing.guard?.abort();
  const { signal } = (typing.guard = new AbortController());
  for (const type of ["keydown", "beforeinput"]) addEventListener(type, guardKey, { capture: true, signal });
  addEventListener("keyup", guardRelease, { capture: true, signal });
  // Keys that go to another frame would pass the guard.
  addEventListener("blur", () => setTimeout(() => signal.aborted || holdFocus()), { signal });
  const kind = (typing.kind = kindOfReceiver(field));
  Object.assign(typing, { interrupted: false, lost: false });
  const unsent = kind === "keys" && unsentText.get(target);
  const isUnsent = unsent && squeeze(flatText(target, true)).endsWith(squeeze(unsent));
  return {
    kind,
    multiline: takesKeys(field) && field.localName !== "input" && field.role !== "spinbutton",
    old: kind === "editor" ? "" : (textHeld() ?? ""),
    isEmpty: kind === "field" && field.value === "" && !field.validity.badInput,
    unsent: isUnsent && textHeld() === null ? [...unsent].length : 0,
    masked: typing.masked,
  };
}

// A terminal looks like an editor, but has nothing to cut, and leaves a paste to the browser.
function kindOfReceiver(field) {
  if (!takesKeys(field)) return "keys";
  if (field.editContext) return "editor";
  if (!isEditorsField(field)) return "field";
  if (hears(field, CUTS) || sendClipboardEvent("paste").defaultPrevented) return "editor";
  // A transparent field may lie over a coloured copy of its own text.
  return field.value.trim() && !unsentText.get(typing.target) ? "field" : "keys";
}

// With `enter`, the guard stays for that one key.
function endTyping(text, enter) {
  if (!typing?.guard) return;
  if (text !== undefined) unsentText.set(typing.target, enter ? "" : text);
  if (enter && !holdFocus()) {
    endTyping();
    throw new Refusal(`The page took the focus from element ${typing.id}, so Enter was not pressed.`);
  }
  if (enter) typing.isEnding = true;
  else typing.guard.abort();
}

function sendClipboardEvent(type, text) {
  const clipboardData = new DataTransfer();
  if (text) clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent(type, {
    clipboardData,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  typing.field.dispatchEvent(event);
  return event;
}

// Offers the text to the editor's paste handler, and returns whether it took it. The event is made
// here, so that the episode's clipboard keeps what it holds.
async function offerPaste(text) {
  // Editors learn of the selection from an event that comes later.
  await nextFrame();
  const { field, kind } = typing;
  const isPlain = field.localName === "textarea" && kind === "field";
  if (!isPlain && sendClipboardEvent("paste", text).defaultPrevented) return true;
  field.editContext?.updateSelection(0, field.editContext.text.length);
  return false;
}

// Selects all and replaces it in one go, so that the page has no moment in which to move the caret.
function overwrite(text) {
  if (!holdFocus()) return;
  if (typing.field.select) typing.field.select();
  else getSelection().selectAllChildren(typing.field);
  document.execCommand(text ? "insertText" : "delete", false, text);
}

// Whether the element with this id, or else the one with the focus, hides what is typed into it.
function takesSecret(id) {
  const field = id ? fieldBehind(liveElement(id)) : focusedElement();
  return !!field && isMasked(field);
}

// What would get keys now, and why a text would be lost there. Null in a frame without the focus.
function focusedReceiver() {
  if (window !== top && !document.hasFocus()) return null;
  const field = focusedElement() ?? document.documentElement;
  const isField = takesKeys(field);
  const hasOwnKeys = field.matches("select, iframe, frame") || /date|time|month|week/.test(field.type);
  const isPressed = field.matches("html, body, a, button, input, summary, [role=button]");
  let trouble = "";
  if (field.readOnly) trouble = "The field with the focus is read-only.";
  else if (!isField && !hasOwnKeys && (isPressed || !listensToKeys(field))) {
    trouble = "No field has the focus. Click one first.";
  }
  return { trouble, isField, masked: isMasked(field), multiline: isField && field.localName !== "input" };
}

// Null if that cannot be told. An editor must have all selected.
function textHeld() {
  const { target, field, boxes, kind, picked } = typing;
  if (!field.isConnected) return null;
  if (kind === "keys") return target.matches(HOLDS_ITS_VALUE) ? flatText(target, true) : null;
  if (kind === "editor") {
    return sendClipboardEvent("copy").clipboardData.getData("text/plain") || field.editContext?.text || null;
  }
  if (field.isContentEditable) {
    // Editors keep only the lines near the caret in the document.
    const partial = field.scrollHeight > innerHeight && field.innerText.length > MAX_SHOWN_CHARS;
    return partial ? null : withoutInvisible([...boxes, field].map((box) => box.innerText).join(""));
  }
  // A picker's value is in its own notation, so it is compared with what was set.
  return field.value === picked ? null : [...boxes, field].map((box) => box.value).join("");
}

// `interrupted`: the focus moved meanwhile. `lost`: a key was stopped on its way elsewhere.
// `isNative`: the page left keys to the browser's own editing, and did not take them all itself.
async function readBack() {
  if (typing.field.localName !== "input") await nextFrame();
  const { field, kind, boxes, interrupted, lost, masked, isNative = false } = typing;
  const exact = kind === "editor" || (kind !== "keys" && !field.isContentEditable);
  return { text: textHeld(), exact, isSpread: boxes.length > 0, interrupted, lost, masked, isNative };
}
