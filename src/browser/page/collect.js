// Walks the page in reading order, and collects what shows in an area of it. `lines.js` words the result.

/**
 * @typedef {{kind: "run", text: string, box: Box, lastBox?: Box, block: Element, flow: Element, mayNumberLine?: boolean}} Run
 *   A piece of text. `block` holds its lines, and `flow` is that or an inline block in it.
 * @typedef {{kind: "break", isWritten?: boolean} | {kind: "space", text: string}} Break One that is written in the
 *   text, as in code, can make an empty line.
 * @typedef {{kind: "control", element: Element, box: Box, inner: Piece[], reason?: string, extra?: string, isMember?: boolean}}
 *   Control `isMember` if a listener further out is there for its sake.
 * @typedef {{kind: "row", element: Element, cells: {element: Element, inner: Piece[]}[]}} Row
 * @typedef {{kind: "group", element: Element, inner: Piece[]}} Group A landmark, list or the like.
 * @typedef {{kind: "frame", element: Element, box: Box}} Frame
 * @typedef {Run | Break | Control | Row | Group | Frame} Piece
 *
 * @typedef {object} Surroundings
 * @property {Box} area
 * @property {Element} block
 * @property {Element} flow
 * @property {boolean} [muted] The text here is a control's label, which the control's own line shows.
 * @property {boolean} [struck]
 * @property {boolean} [inControl]
 * @property {boolean} [inButton] That control is used as a whole, unlike a combobox with its chips.
 * @property {string} heard What the things further out listen for, of those that listen to the mouse buttons.
 * @property {Element} [uncovered] A control that is known to show, so that its own text needs no test.
 * @property {Map<Element, string>} delegates Items whose container listens for them, with what it listens for.
 * @property {{element: Element, box: Box}[]} popUps What floats over the page with something in it.
 * @property {Set<Element>} editors See `findEditors`.
 */

const GROUP_ROLES = new Set(
  `alertdialog article banner complementary contentinfo dialog form grid group list listbox main menu
  navigation radiogroup table tablist tree`.split(/\s+/),
);
/** What lies in one of these is clicked with it. */
const WHOLE_ROLES = new Set(["button", "link", "checkbox", "radio", "switch", "slider"]);
/** A taller row lays out a page rather than holding data. */
const TALLEST_ROW = 300;
/** A thinner thing is the line between a menu's items. */
const THINNEST_CONTROL = 3;
const SHORTEST_SLIVER = 10;

/** What the page listens for on each element that was listed for a reason. @type {WeakMap<Element, string>} */
const observedUses = new WeakMap();

/** @type {(pieces: Piece[]) => Piece[]} */
const flatten = (pieces) =>
  pieces.flatMap((piece) => {
    if (piece.kind === "row") return flatten(piece.cells.flatMap((cell) => cell.inner));
    return "inner" in piece ? [piece, ...flatten(piece.inner)] : [piece];
  });

/** @param {Box} area */
function piecesIn(area) {
  const [root, heard] = [document.documentElement, ask("uses", document)];
  /** @type {Piece[]} */
  const pieces = [];
  /** @type {Surroundings["popUps"]} */
  const popUps = [];
  if (root) collect(root, { area, block: root, flow: root, heard, delegates: new Map(), popUps, editors: findEditors() }, pieces);
  for (const piece of popUps.length ? flatten(pieces) : []) {
    if (piece.kind === "control") piece.box = popUps.reduce((box, popUp) => partBeside(popUp, piece.element, box), piece.box);
  }
  return pieces;
}

/** @type {(element: Element, around: Surroundings, out: Piece[]) => void} */
function collect(element, around, out) {
  const tag = element.localName;
  if (UNREAD_TAGS.has(tag) && !isField(element)) return;
  const rect = element.getBoundingClientRect();
  const { area } = around;
  const isNear = rect.bottom >= area.top && rect.top <= area.bottom && rect.right >= area.left && rect.left <= area.right;
  if (!isNear && (rect.top > area.bottom || element.scrollHeight <= rect.height + 1)) {
    // Most of a long page is here. Only a positioned descendant could still show.
    if (!element.firstElementChild && !shadowOf(element) && tag !== "slot") return;
    for (const child of childrenOf(element)) if (child instanceof Element) collect(child, around, out);
    return;
  }
  const style = getComputedStyle(element);
  if (style.display === "none") return;
  if (tag === "br") return void out.push({ kind: "break" });
  if (isField(element)) return collectField(element, around, out);
  if (style.opacity === "0") return;

  const shown = isRendered(element);
  if (FRAME_TAGS.has(tag)) {
    const box = shown && usableBox(element, area);
    return void (box && out.push({ kind: "frame", element, box }));
  }
  const control = element instanceof HTMLLabelElement ? element.control : null;
  if (shown && control && isField(control)) return collectLabel(element, control, style, around, out);

  const isDeclared = shown && isDeclaredControl(element);
  // These two are many, need no hint, and cannot have a shadow root.
  const uses = isDeclared && (tag === "a" || tag === "button") ? "" : listenedUses(element);
  const declaredBox = isDeclared && usableBox(element, area);
  if (isDeclared && !declaredBox && visibleBoxes(element, area).some((box) => isSliver(element, [box]))) return;
  const reason = shown && !isDeclared ? reasonFor({ element, style, uses, around }) : undefined;
  const listens = BUTTON_USES.test(uses);
  if (reason && listens && !around.inControl) {
    for (const child of delegatesOf(element, /listener|drop/.test(reason.name) && !isRow(element, style.display))) around.delegates.set(child, uses);
  }
  let inside = listens ? { ...around, heard: around.heard + uses } : around;
  if (isDeclared) {
    const inButton = around.inButton || WHOLE_ROLES.has(roleOf(element));
    inside = { ...inside, inControl: true, inButton, uncovered: declaredBox ? element : undefined };
  }
  let inner = contentOf(element, style, shown, inside);
  if (shown && inner.length && isFloating(element, style) && !isDeclared) around.popUps.push({ element, box: rect });
  // A control's whole content is part of it, even where that has a listener of its own.
  const [first] = inner;
  if (isDeclared && inner.length === 1 && first.kind === "control" && isMerePart(first)) inner = first.inner;
  const isRule = rect.height < THINNEST_CONTROL && rect.height > 0 && !inner.length;
  const box = isDeclared ? declaredBox : !isRule && reason?.fits(contentSummary(element, inner)) && usableBox(element, area);
  if (box) return void out.push(asControl({ element, style, uses, around }, reason, box, inner));
  if (shown && !around.inButton && !around.muted) collectDrawn(element, tooltipText(element), around, inner);
  if (shown && inner.length && isOfferedPanel(element, style)) offerPanel(element, area, out);
  if (inner.length && GROUP_ROLES.has(roleOf(element))) out.push({ kind: "group", element, inner });
  else for (const piece of inner) out.push(piece);
}

/** @type {(seen: Sighting, reason: Reason | undefined, box: Box, inner: Piece[]) => Control} */
function asControl({ element, uses, around }, reason, box, inner) {
  const delegated = around.delegates.get(element);
  const isCell = reason?.name === "cell";
  if (reason) observedUses.set(element, uses + (delegated ?? (isCell ? around.heard : "")));
  const control = /** @type {const} */ ({ kind: "control", element, box, reason: reason?.name, isMember: isCell || !!delegated });
  if (reason?.name === "editor" || (isEditingHost(element) && isLongText(element))) {
    const isText = (/** @type {Piece} */ piece) => !("inner" in piece) && !("text" in piece && piece.text === CANVAS_TEXT);
    return { ...control, inner: flatten(inner).filter(isText), extra: "editor" };
  }
  const isDragged = reason?.name === "delegate" && delegated?.includes("drop");
  return { ...control, inner: isEditingHost(element) ? [] : inner, extra: isDragged ? "draggable" : reason?.state };
}

/** @param {Control} control */
const isMerePart = ({ element, extra }) => !extra && (!isDeclaredControl(element) || /^(presentation|none)$/.test(roleOf(element)));

/** @type {(element: Element, style: CSSStyleDeclaration, shown: boolean, around: Surroundings) => Piece[]} */
function contentOf(element, style, shown, around) {
  const { display } = style;
  const isInline = /^(inline|contents|ruby)/.test(display) && !(element instanceof SVGTextElement);
  const struck = around.struck || style.textDecorationLine.includes("line-through");
  const inside = { ...around, struck, block: isInline ? around.block : element, flow: /^(inline|contents)$/.test(display) ? around.flow : element };
  if (isRow(element, display) && element.getBoundingClientRect().height < TALLEST_ROW && !element.querySelector("table")) {
    return rowOf(element, inside);
  }
  /** @type {Piece[]} */
  const pieces = [];
  const hasText = shown && !around.muted && showsOwnText(element, style);
  if (hasText && display === "list-item") collectDrawn(element, itemNumber(element, style), inside, pieces);
  const generates = hasText && mayGenerateText(element);
  const before = hasText && (pictureText(element) || (generates && generatedText(element, "::before")));
  if (before) collectDrawn(element, before, inside, pieces);
  if (shown && element instanceof HTMLImageElement && element.useMap) collectAreas(element, around, pieces);
  for (const child of inReadingOrder(childrenOf(element))) {
    if (child instanceof Element) collect(child, inside, pieces);
    else if (hasText && child instanceof Text) collectText(child, element, style, inside, pieces);
    else if (around.muted && child instanceof Text) noteObserved(element, child);
  }
  if (generates) collectDrawn(element, generatedText(element, "::after"), inside, pieces);
  return pieces;
}

/** A virtual list reuses its rows, and puts each in its place by position alone. @param {Node[]} nodes */
function inReadingOrder(nodes) {
  const isPlaced = (/** @type {Node} */ it) => it instanceof Element && getComputedStyle(it).position === "absolute";
  if (nodes.length < 3 || !nodes.every(isPlaced)) return nodes;
  const placed = /** @type {Element[]} */ (nodes).map((element) => ({ element, box: element.getBoundingClientRect() }));
  return placed.sort((a, b) => Math.round(a.box.top - b.box.top) || a.box.left - b.box.left).map(({ element }) => element);
}

/** So little of it shows that the text of its row does not, and it would read as part of the row before. @type {(element: Element, boxes: Box[]) => boolean} */
const isSliver = (element, [{ top, bottom }, second]) =>
  !second && bottom - top < SHORTEST_SLIVER && isDeclaredControl(element) && 3 * (bottom - top) < element.getBoundingClientRect().height;

/** The box to mark, if the element shows in the area and a click could reach it. @type {(element: Element, area: Box) => Box | undefined} */
function usableBox(element, area) {
  const boxes = visibleBoxes(element, area);
  if (!boxes.length || isSliver(element, boxes)) return undefined;
  const view = viewportBox();
  const inView = boxes.map((box) => intersect(box, view)).filter(hasArea);
  if (!inView.length) return element.closest("[inert]") || (backdrop() && !fixedLayerOf(element)) ? undefined : boxes[0];
  const point = reachablePoint(element, inView);
  if (point) return boxes.find((box) => point.y >= box.top && point.y <= box.bottom);
  // Style sheets often let clicks pass through a disabled control. It is still worth knowing of.
  return looksDisabled(element) && !isObscured(element, inView) ? boxes[0] : undefined;
}

/** @type {(field: Element, around: Surroundings, out: Piece[]) => void} */
function collectField(field, around, out) {
  if (surfaceOf(field) !== field || !isFieldRendered(field)) return;
  const box = usableBox(field, around.area) ?? (isRendered(field) && boxUnderOwnDecoration(field, around.area));
  if (box) out.push({ kind: "control", element: field, box, inner: [] });
}

/** A field may lie under its own placeholder or icon, and still takes the keyboard. @type {(field: Element, area: Box) => Box | undefined} */
function boxUnderOwnDecoration(field, area) {
  const [box] = visibleBoxes(field, area);
  return box && isOwnDecoration(field, elementAt(pointIn(box))) ? box : undefined;
}

/** @type {(field: Element, hit: Element | null) => boolean} */
function isOwnDecoration(field, hit) {
  const wrapper = parentOf(field);
  if (!hit || !wrapper || !isField(field) || hit === wrapper || !encloses(wrapper, hit)) return false;
  return hit.getBoundingClientRect().height <= 2 * field.getBoundingClientRect().height && !isDeclaredControl(hit);
}

/** @type {(label: Element, field: Element, style: CSSStyleDeclaration, around: Surroundings, out: Piece[]) => void} */
function collectLabel(label, field, style, around, out) {
  const surface = surfaceOf(field);
  const box = surface === label && usableBox(label, around.area);
  if (box) out.push({ kind: "control", element: field, box, inner: [] });
  const isListed = box || (surface === field && isFieldRendered(field) && usableBox(field, around.area));
  const muted = !!isListed && givenName(field).includes(tidy(textIn(label)));
  const inner = contentOf(label, style, true, { ...around, muted, inControl: true, inButton: true });
  // What draws the field is the field.
  out.push(...inner.flatMap((it) => (it.kind === "control" && it.reason && encloses(it.element, field) ? it.inner : it)));
}

/** @type {(panel: Element, area: Box, out: Piece[]) => void} */
function offerPanel(panel, area, out) {
  const box = usableBox(panel, area);
  if (box) out.push({ kind: "control", element: panel, box, inner: [], extra: panelState(panel) });
}

/** @type {(image: HTMLImageElement, around: Surroundings, out: Piece[]) => void} */
function collectAreas(image, around, out) {
  for (const element of document.querySelectorAll(`map[name=${quote(image.useMap.slice(1))}] area[href]`)) {
    const [box] = visibleBoxes(element, around.area);
    if (box) out.push({ kind: "control", element, box, inner: [] });
  }
}
