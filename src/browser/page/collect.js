// Walks the page in reading order, and collects what shows in an area of it. `lines.js` words the result.

/**
 * @typedef {{kind: "run", text: string, box: Box, lastBox?: Box, block: Element, flow: Element}} Run A piece of
 *   text. `block` holds its lines, and `flow` is that or an inline block in it.
 * @typedef {{kind: "break" | "space"}} Break
 * @typedef {{kind: "control", element: Element, box: Box, inner: Piece[], extra?: string}} Control
 * @typedef {{kind: "row", cells: Piece[][]}} Row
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
 * @property {Element} [uncovered] A control that is known to show, so that its own text needs no test.
 * @property {Set<Element>} delegates
 */

const GROUP_ROLES = new Set(
  `alertdialog article banner complementary contentinfo dialog form grid group list listbox main menu
  navigation radiogroup table tablist tree`.split(/\s+/),
);
const PICTURE_TAGS = new Set(["img", "canvas", "video", "svg", "progress", "meter"]);
/** A taller row lays out a page rather than holding data. */
const TALLEST_ROW = 300;
const LONG_TEXT = 600;

/** The text that the latest observation showed, by the element that it is directly in. @type {Map<Element, string[]>} */
const observedText = new Map();

/** @type {(parent: Element, node: Text) => unknown} */
const noteObserved = (parent, node) => observedText.set(parent, [...(observedText.get(parent) ?? []), node.data]);

/** @type {(pieces: Piece[]) => Piece[]} */
const flatten = (pieces) =>
  pieces.flatMap((piece) => {
    if (piece.kind === "row") return flatten(piece.cells.flat());
    return "inner" in piece ? [piece, ...flatten(piece.inner)] : [piece];
  });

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
  const hint = shown && !isDeclared ? (hintOfUse(element, style, uses) ?? (around.delegates.has(element) && "cursor")) : false;
  if (hint && /click|press|double/.test(uses) && !around.inControl) {
    for (const child of delegatesOf(element, hint === "listener")) around.delegates.add(child);
  }
  let inner = contentOf(element, style, shown, isDeclared ? { ...around, inControl: true, uncovered: declaredBox ? element : undefined } : around);
  // A control's whole content is part of it, even where that has a listener of its own.
  const [first] = inner;
  if (isDeclared && inner.length === 1 && first.kind === "control" && isMerePart(first)) inner = first.inner;
  const isOffered = hint && deservesIndex(element, hint, inner, around);
  const extra = hint === "drag" ? "draggable" : hint === "drop" ? "droppable" : undefined;
  const box = isDeclared ? declaredBox : isOffered && usableBox(element, area);
  if (box) {
    out.push({ kind: "control", element, box, inner: isEditingHost(element) ? [] : inner, extra });
    return;
  }
  if (shown && inner.length && isOfferedPanel(element, style)) offerPanel(element, area, out);
  if (inner.length && GROUP_ROLES.has(roleOf(element))) out.push({ kind: "group", element, inner });
  else for (const piece of inner) out.push(piece);
}

/** @param {Control} control */
const isMerePart = ({ element, extra }) => !extra && (!isDeclaredControl(element) || /^(presentation|none)$/.test(roleOf(element)));

/** @type {(element: Element, style: CSSStyleDeclaration, shown: boolean, around: Surroundings) => Piece[]} */
function contentOf(element, style, shown, around) {
  const { display } = style;
  const isInline = /^(inline|contents|ruby)/.test(display) && !(element instanceof SVGTextElement);
  const struck = around.struck || style.textDecorationLine.includes("line-through");
  const inside = { ...around, struck, block: isInline ? around.block : element, flow: /^(inline|contents)$/.test(display) ? around.flow : element };
  const isRow = display === "table-row" || element.getAttribute("role") === "row";
  if (isRow && element.getBoundingClientRect().height < TALLEST_ROW && !element.querySelector("table")) {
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
  for (const child of childrenOf(element)) {
    if (child instanceof Element) collect(child, inside, pieces);
    else if (hasText && child instanceof Text) collectText(child, element, style, inside, pieces);
    else if (around.muted && child instanceof Text) noteObserved(element, child);
  }
  if (generates) collectDrawn(element, generatedText(element, "::after"), inside, pieces);
  return pieces;
}

/** @type {(row: Element, around: Surroundings) => Piece[]} */
function rowOf(row, around) {
  const cells = childrenOf(row).flatMap((cell) => {
    if (!(cell instanceof Element) || !isRendered(cell)) return [];
    /** @type {Piece[]} */
    const pieces = [];
    collect(cell, around, pieces);
    return [pieces];
  });
  return cells.some((cell) => cell.length) ? [{ kind: "row", cells }] : [];
}

/** Whether a hint means that the element is used as a whole, and is not just a wrapper that listens. @type {(element: Element, hint: string, inner: Piece[], around: Surroundings) => boolean} */
function deservesIndex(element, hint, inner, around) {
  if (hint === "drag" || hint === "drop") return true;
  if (around.inControl && hint !== "listener") return false;
  const all = flatten(inner);
  const controls = all.filter((piece) => piece.kind === "control");
  const textLength = (/** @type {Piece[]} */ pieces) =>
    pieces.reduce((sum, piece) => sum + (piece.kind === "run" ? piece.text.trim().length : 0), 0);
  const ownText = textLength(all) - textLength(flatten(controls.flatMap((control) => control.inner)));
  if (controls.length && ownText <= 0) return false;
  if (hint === "cursor") return true;
  const isLarge = areaOf(element.getBoundingClientRect()) > areaOf(viewportBox()) / 3;
  if (!controls.length) return !isLarge || (hint === "listener" && ownText < LONG_TEXT);
  return !isLarge && hint !== "focus" && controls.length < 4 && !controls.some((it) => around.delegates.has(it.element));
}

/** The box to mark, if the element shows in the area and a click could reach it. @type {(element: Element, area: Box) => Box | undefined} */
function usableBox(element, area) {
  const boxes = visibleBoxes(element, area);
  if (!boxes.length) return undefined;
  const view = viewportBox();
  const inView = boxes.map((box) => intersect(box, view)).filter(hasArea);
  if (!inView.length) return element.closest("[inert]") || (backdrop() && !fixedLayerOf(element)) ? undefined : boxes[0];
  const point = reachablePoint(element, inView);
  if (point) return boxes.find((box) => point.y >= box.top && point.y <= box.bottom);
  // Style sheets often let clicks pass through a disabled control. It is still worth knowing of.
  return isDisabled(element) && !isObscured(element, inView) ? boxes[0] : undefined;
}

/** @type {(field: Element, around: Surroundings, out: Piece[]) => void} */
function collectField(field, around, out) {
  if (surfaceOf(field) !== field || !isFieldRendered(field)) return;
  const box = usableBox(field, around.area) ?? boxUnderOwnDecoration(field, around.area);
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
  out.push(...contentOf(label, style, true, { ...around, muted, inControl: true }));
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

/** @param {Element} element */
function pictureText(element) {
  if (!PICTURE_TAGS.has(element.localName) && element.getAttribute("role") !== "img") return "";
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    return ` (${element.localName}: ${element.value} of ${element.max}) `;
  }
  const name = givenName(element) || tidy(element.getAttribute("alt") ?? element.querySelector(":scope > title")?.textContent);
  if (name) return ` (image: ${shorten(name, 200)}) `;
  return element instanceof HTMLCanvasElement && !isBlank(element) ? " (canvas) " : "";
}

/** @param {HTMLCanvasElement} canvas */
function isBlank(canvas) {
  const side = 64;
  const copy = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(side, side).getContext("2d"));
  try {
    copy.imageSmoothingQuality = "high";
    copy.drawImage(canvas, 0, 0, side, side);
    return !copy.getImageData(0, 0, side, side).data.some(Boolean);
  } catch {
    // It has no size, or shows another origin's picture.
    return !canvas.width || !canvas.height;
  }
}

/** Pages refer to "rule 3". @type {(item: Element, style: CSSStyleDeclaration) => string} */
function itemNumber(item, { listStyleType }) {
  const list = item.parentElement;
  if (!(list instanceof HTMLOListElement) || !/decimal|alpha|latin/.test(listStyleType)) return "";
  const items = [...list.children].filter((it) => it instanceof HTMLLIElement && it.checkVisibility());
  const step = list.reversed ? -1 : 1;
  let number = (list.reversed && !list.hasAttribute("start") ? items.length : list.start) - step;
  for (const it of items.slice(0, items.indexOf(item) + 1)) number = Number(it.getAttribute("value") ?? number + step);
  if (listStyleType.includes("decimal") || number < 1 || number > 26) return `${number}. `;
  return `${String.fromCharCode((listStyleType.includes("upper") ? 64 : 96) + number)}. `;
}

/** @type {(element: Element, pseudo: string) => string} */
function generatedText(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  const text = content !== "none" && /^"(.+?)"(?: \/ .*)?$/.exec(content)?.[1];
  if (!text || style.display === "none" || style.opacity === "0" || style.visibility !== "visible") return "";
  return text.replace(/\\a ?/g, " ").replace(/\\(.)/g, "$1");
}

/** Text that stands for a picture, or comes from a style sheet. @type {(element: Element, text: string, around: Surroundings, out: Piece[]) => void} */
function collectDrawn(element, text, around, out) {
  const boxes = text && tidy(text) ? visibleBoxes(element, around.area) : [];
  if (!boxes.length || isObscured(element, boxes)) return;
  out.push({ kind: "run", text, box: boxes[0], block: around.block, flow: around.flow });
}

/** @type {(node: Text, parent: Element, style: CSSStyleDeclaration, around: Surroundings, out: Piece[]) => void} */
function collectText(node, parent, style, around, out) {
  if (!/\S/.test(node.data)) {
    const last = out.at(-1);
    if (last?.kind === "run") last.text += " ";
    else if (!last && around.flow !== parent && !node.nextSibling) out.push({ kind: "space" });
    return;
  }
  const clip = intersect(contentClipOf(parent, style), around.area);
  const boxes = textBoxes(node, clip);
  if (!boxes.length || isInkless(style) || (parent !== around.uncovered && isObscured(parent, boxes))) return;
  noteObserved(parent, node);
  let text = node.length > LONG_TEXT ? visiblePart(node, clip) : node.data;
  if (around.struck) text = text.replace(/\S(.*\S)?/s, "~~$&~~");
  const lines = style.whiteSpaceCollapse === "collapse" ? [text] : text.split("\n");
  lines.forEach((line, number) => {
    if (number) out.push({ kind: "break" });
    out.push({ kind: "run", text: line, box: boxes[0], lastBox: boxes.at(-1), block: around.block, flow: around.flow });
  });
}

/** @param {CSSStyleDeclaration} style */
const isInkless = (style) => /^rgba\(.*, 0\)$/.test(style.color) && !style.backgroundClip.includes("text");

/** The part of a long text whose lines lie between the top and the bottom of the clip. @type {(node: Text, clip: Box) => string} */
function visiblePart(node, clip) {
  const firstOffset = (/** @type {(rect: DOMRect) => boolean} */ isPast) => {
    let [low, high] = [0, node.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      textRange.setStart(node, middle);
      // Several characters, because collapsed white space has no box.
      textRange.setEnd(node, Math.min(middle + 40, node.length));
      const [rect] = textRange.getClientRects();
      if (!rect || isPast(rect)) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  return node.data.slice(firstOffset((rect) => rect.bottom > clip.top), firstOffset((rect) => rect.top >= clip.bottom));
}
