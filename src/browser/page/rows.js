// The rows of tables and grids, each of which reads as one line.

/** @param {Element} element */
const isRow = (element, display = getComputedStyle(element).display) => display === "table-row" || element.getAttribute("role") === "row";

/** Some grids wrap their cells once more, to pin columns. @type {(row: Element) => Element[]} */
const cellsOf = (row) =>
  inReadingOrder(childrenOf(row))
    .filter((it) => it instanceof Element)
    .filter((it) => isRendered(it) && !isColumnHandle(it))
    .flatMap((it) => (wrapsCells(it) ? cellsOf(it) : it));

/** @param {Element} element */
const wrapsCells = (element) =>
  !element.matches(CELLS) && !!element.querySelector(CELLS) && !isDeclaredControl(element) && !BUTTON_USES.test(listenedUses(element)) &&
  !childrenOf(element).some((it) => it instanceof Text && tidy(it.data));

/** @type {(row: Element, around: Surroundings) => Piece[]} */
function rowOf(row, around) {
  const children = cellsOf(row);
  const hasCells = children.some((it) => it.matches(CELLS));
  const cells = children.flatMap((element) => {
    /** @type {Piece[]} */
    const inner = [];
    collect(element, around, inner);
    // What is empty and no cell would shift the columns after it.
    return inner.length || !hasCells || element.matches(CELLS) ? [{ element, inner }] : [];
  });
  return cells.some((cell) => cell.inner.length) ? [{ kind: "row", element: row, cells }] : [];
}

/** The thin strip by which a column is resized. @param {Element} element */
function isColumnHandle(element) {
  if (element.textContent?.trim() || element.matches(CELLS) || !element.closest("tr, [role=row]")) return false;
  const { width, height } = element.getBoundingClientRect();
  const { cursor } = getComputedStyle(element);
  // Some get their cursor only under the pointer. An icon in a cell is no such strip.
  return cursor.includes("resize") || (cursor === "auto" && !element.closest(CELLS) && width > 0 && width < SMALLEST_FIELD && height > 2 * width);
}

/** The whole row on one line, then a line for each control in it. @type {(row: Row, depth: number, out: Line[]) => void} */
function addRow(row, depth, out) {
  const cells = row.cells.map((cell) => linesOf(cell.inner, depth).filter((line) => line.kind !== "group"));
  const isData = (/** @type {Line} */ line) => line.kind === "text" || !/^(button|input|select|textarea)$/.test(line.tag ?? "");
  const withState = (/** @type {string} */ text, /** @type {string} */ state) => (text && state ? `${text} (${state})` : text);
  const texts = cells.map((lines, at) => withState(tidy(lines.filter(isData).map((line) => line.shown || line.text).join(" ")), sortState(row.cells[at].element)));
  while (texts.at(-1) === "") texts.pop();
  const isGridRow = row.cells.some(({ element, inner: [first] }) => first?.kind === "control" && first.element === element && !element.matches("th, button, [role$=header]"));
  if (texts.length && (isGridRow || cells.flat().some((line) => line.kind === "text"))) {
    const text = withState(texts.join(" | ").trim(), row.element.ariaSelected === "true" ? "selected" : "");
    out.push({ kind: "text", text, role: "row", depth });
  }
  out.push(...cells.flat().filter((line) => line.kind !== "text"));
}
