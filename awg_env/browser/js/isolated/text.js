// The part of a text node that a person can read.

const LONG_TEXT_CHARS = 200;

// A long text may run over many screens; binary search finds the lines inside the clip.
function textInside(node, clip) {
  const firstOffset = (test) => {
    let [low, high] = [0, node.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      sharedRange.setStart(node, middle);
      sharedRange.setEnd(node, Math.min(middle + 1, node.length));
      let rect = sharedRange.getBoundingClientRect();
      if (!rect.height) {
        // Collapsed white space has no box; the text after it does.
        sharedRange.setEnd(node, Math.min(middle + LONG_TEXT_CHARS, node.length));
        rect = sharedRange.getClientRects()[0] ?? rect;
      }
      if (test(rect)) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  const start = firstOffset((rect) => rect.bottom > clip.top);
  return node.data.slice(start, firstOffset((rect) => rect.top >= clip.bottom));
}

// Text in its background's own colour, unless something else lies between the two.
function isCamouflaged(element, style, backdrop, rect) {
  if (alphaOf(style.color) === 0) return !style.backgroundClip.includes("text");
  if (style.color !== backdrop || style.textShadow !== "none") return false;
  const { x, y } = centreOf(rect);
  const stack = element.getRootNode().elementsFromPoint(x, y);
  const decorated = (node) => getComputedStyle(node, "::before").content !== "none";
  return stack.every((node) => contains(node, element) && !decorated(node));
}

// Joiners and variation selectors shape the letters beside them, so they go only when alone.
const INVISIBLE = /[\u00ad\u034f\u115f\u1160\u180e\u200b\u200e\u200f\u2060-\u2064\u3164\ufeff\uffa0]/g;
const ONLY_UNREADABLE = /^[\s\u2800\ue000-\uf8ff\p{Default_Ignorable_Code_Point}]*$/u;
const withoutInvisible = (text) => (ONLY_UNREADABLE.test(text) ? " " : text.replace(INVISIBLE, ""));

const INDENT = "\x01"; // As in tree.py: a space that is not collapsed.
const TAB_COLUMNS = 4;
// Where the walk is in a line: "start" of a block, after a "break", or "within".
let linePlace = "start";

// In code, where a line ends is part of what it says.
// Indentation always follows a line's mark, so a block that starts with some gets a mark too.
function readableText(node, element, style, scope, layers) {
  const { data } = node;
  const blank = !/\S/.test(data);
  const indented = linePlace !== "within" && /^[ \t\u00a0]/.test(data);
  if (!(indented || data.includes("\n")) || !isCode(style, data)) {
    if (blank) return " ";
    linePlace = "within";
    return withoutInvisible(shownText(node, element, style, scope, layers));
  }
  const text = shownText(node, element, style, scope, layers);
  if (text === " " && data !== " ") return text;
  const lines = text.replace(INVISIBLE, "").split("\n").map((line, index) => {
    if (index) linePlace = "break";
    const [indent] = /^[ \t\u00a0]*/.exec(linePlace === "within" ? "" : line);
    const mark = index || (indent && linePlace === "start") ? " ↵ " : "";
    if (line) linePlace = indent === line ? "break" : "within";
    return mark + INDENT.repeat(indent.replaceAll("\t", " ".repeat(TAB_COLUMNS)).length) + line.slice(indent.length);
  });
  return lines.join("");
}

function isCode(style, data) {
  const { whiteSpace } = style;
  if (whiteSpace === "pre") return true;
  const keepsSpaces = whiteSpace === "pre-wrap" || whiteSpace === "break-spaces";
  return (keepsSpaces || (data[0] === "\u00a0" && !data.includes("\n"))) && /mono|courier|consol|menlo/i.test(style.fontFamily);
}

function shownText(node, element, style, scope, layers) {
  sharedRange.selectNodeContents(node);
  const whole = sharedRange.getBoundingClientRect();
  const shown = intersect(whole, scope.clip);
  if (heightOf(shown) < 2) return " ";
  if (widthOf(shown) < 1) return node.data === "\n" ? node.data : " ";
  if (!(element instanceof SVGElement) && isCamouflaged(element, style, scope.backdrop, shown)) {
    return " ";
  }
  if (isConcealed(element, shown, layers)) return " ";
  const spills = whole.top < scope.clip.top || whole.bottom > scope.clip.bottom;
  return spills && node.length > LONG_TEXT_CHARS ? textInside(node, scope.clip) : node.data;
}
