// What a table's cells mean: how far they reach, and the headers that have scrolled away.

const TABLES = "table, [role=table], [role=grid], [role=treegrid]";
const CELLS = "td, th, [role=cell], [role=gridcell], [role=columnheader], [role=rowheader]";
const MAX_HEADER_ROWS = 4;

// Rows that have scrolled away are not in the observation, so a span does not count them.
function describeSpans({ element, attrs, clip }) {
  const columns = element.colSpan ?? Number(element.ariaColSpan);
  if (columns > 1) attrs.colspan = String(columns);
  let rows = element.rowSpan === 0 ? Infinity : (element.rowSpan ?? Number(element.ariaRowSpan));
  let count = 1;
  for (let row = element.parentElement; --rows > 0 && (row = row?.nextElementSibling); ) {
    if (row.getBoundingClientRect().bottom > clip.top) count++;
  }
  if (count > 1) attrs.rowspan = String(count);
}

// As opposed to hidden from the eye, wherever the page is scrolled.
const isDrawn = (cell) =>
  cell.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
  cell.offsetHeight > 2 &&
  !closest(cell, (node) => isScreenReaderOnly(getComputedStyle(node)));

const cellsOf = (row) => [...(row.cells ?? row.querySelectorAll(CELLS))];

function isHeaderRow(row) {
  const isHeader = (cell) => cell?.matches("th:not([scope=row]), [role=columnheader]");
  const cells = cellsOf(row);
  if (row.matches("thead > *")) return true;
  return isHeader(cells.at(-1)) && cells.every((cell) => isHeader(cell) || !hasWords(cell.textContent));
}

// A cell that is out of view has its words, and no id.
function cellOutOfView(element) {
  const words = squeeze(flatText(element, true)).slice(0, MAX_EDGE_TEXT_CHARS);
  const attrs = stateOf(element, "th");
  const item = { element, tag: "th", attrs, children: [words], clip: { top: -Infinity } };
  describeSpans(item);
  return item;
}

function restoreHeaders(table, itemOf) {
  const rows = [...(table.element.rows ?? table.element.querySelectorAll("[role=row]"))];
  const shown = rows.filter((row) => itemOf.get(row)?.holdsText).map((row) => itemOf.get(row));
  if (!shown.length) return;
  const isAside = (cell) => {
    const [{ left, right }, { clip }] = [cell.getBoundingClientRect(), shown[0]];
    return right <= clip.left || left >= clip.right;
  };
  const rowsHaveHeaders = cellsOf(shown.at(-1).element)[0]?.matches("th, [role=rowheader]");
  for (const row of rowsHaveHeaders ? shown : []) {
    const [first] = cellsOf(row.element);
    if (first && isAside(first) && isDrawn(first)) row.children.unshift(cellOutOfView(first));
  }
  const leading = rows.slice(0, Math.min(rows.indexOf(shown[0].element), MAX_HEADER_ROWS));
  const headers = leading.filter((row, index) => leading.slice(0, index + 1).every(isHeaderRow));
  for (const element of headers.reverse()) {
    if (isFloating(element) || isFloating(element.parentElement)) continue;
    const stays = (cell, index) => isDrawn(cell) && (!isAside(cell) || (rowsHaveHeaders && !index));
    const children = cellsOf(element).filter(stays).map(cellOutOfView);
    table.children.unshift({ element, tag: "tr", attrs: {}, children });
  }
}
