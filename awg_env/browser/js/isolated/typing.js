// Typing into editors and sliders, and reading back what a field then holds.

const MAX_SHOWN_CHARS = 1000;
let typedField = null;
let pickedValue = null;

const isDrawnEditor = (field) => !!field.editContext || isEditorsField(field);

function sendClipboardEvent(type, text) {
  const clipboardData = new DataTransfer();
  if (text) clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent(type, {
    clipboardData,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  typedField.dispatchEvent(event);
  return event;
}

// Offers the text to the editor's paste handler, and returns whether it took it. The system's
// clipboard is shared by every episode, so the event is made here.
async function offerPaste(text) {
  // Editors learn of the selection from an event that comes later.
  await nextFrame();
  const isPlain = typedField.localName === "textarea" && !isDrawnEditor(typedField);
  if (!isPlain && sendClipboardEvent("paste", text).defaultPrevented) return true;
  typedField.editContext?.updateSelection(0, typedField.editContext.text.length);
  return false;
}

// Whether the element with this id, or else the one with the focus, hides what is typed into it.
function takesSecret(id) {
  const field = id ? fieldBehind(liveElement(id)) : focusedElement();
  return !!field && isMasked(field);
}

const keepsFocus = () => typedField === focusedElement();

// What the field holds, or null if that cannot be told. A drawn editor must have all selected.
async function readBack() {
  const field = typedField;
  if (field?.localName !== "input") await nextFrame();
  if (!field?.isConnected) return null;
  if (isDrawnEditor(field)) {
    const copied = sendClipboardEvent("copy").clipboardData.getData("text/plain");
    const text = copied || field.editContext?.text;
    return text ? { text, exact: true } : null;
  }
  if (field.isContentEditable) {
    // Editors keep only the lines near the caret in the document.
    const partial = field.scrollHeight > innerHeight && field.innerText.length > MAX_SHOWN_CHARS;
    return partial ? null : { text: withoutInvisible(field.innerText), exact: false };
  }
  // A picker's value is in its own notation, so it is compared with what was set.
  if (field.type in PICKER_FORMATS)
    return field.value === pickedValue ? null : { text: field.value, exact: true };
  // A code that is spread over one box for each character has moved the focus along.
  const focus = focusedElement();
  const boxes = focus !== field && field.value.length === 1 ? boxesOfCode(field, focus) : [field];
  return { text: boxes.map((node) => node.value).join(""), exact: true, masked: isMasked(field) };
}

function boxesOfCode(first, last) {
  const group = closest(first, (node) => contains(node, last));
  const fields = [...(group?.querySelectorAll("input") ?? [])];
  const boxes = fields.slice(fields.indexOf(first), fields.indexOf(last) + 1);
  return boxes.length && boxes.every((node) => node.value.length <= 1) ? boxes : [first];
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
