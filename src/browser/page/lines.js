// Turns the collected pieces into the lines of an observation.

/**
 * @typedef {object} Line
 * @property {"text" | "element" | "group" | "frame"} kind
 * @property {string} text
 * @property {string} role
 * @property {number} depth How many groups it lies in.
 * @property {number} [id]
 * @property {string} [tag]
 * @property {string} [state]
 * @property {Box} [box]
 * @property {number[]} [path]
 * @property {Point & {scale: number}} [origin]
 */

/** More text than this is not a control's label, but follows it as lines of its own. */
const LONGEST_LABEL = 240;

/** Where each control was in the latest observation. @type {WeakMap<Element, DOMRect>} */
const observedRects = new WeakMap();

/** @type {(a: Box, b: Box) => boolean} */
const standsBeside = (a, b) => b.left >= a.right - 1 && Math.abs(pointIn(a).y - pointIn(b).y) < (a.bottom - a.top) / 2;

/** Whether two runs of one block read as two words, although no white space stands between them. @type {(a: Run, b: Run) => boolean} */
function isSetApart(a, b) {
  const end = a.lastBox ?? a.box;
  return standsBeside(end, b.box) ? b.box.left - end.right > 2 : a.flow !== b.flow;
}

/** @type {(pieces: Piece[], depth: number, out?: Line[]) => Line[]} */
function linesOf(pieces, depth, out = []) {
  /** @type {Run | null} */
  let last = null;
  let text = "";
  const endLine = () => {
    const role = last?.block.matches("h1, h2, h3, h4, h5, h6, [role=heading]") ? "heading" : "text";
    if (tidy(text)) out.push({ kind: "text", text: tidy(text), role, depth, box: last?.box });
    [last, text] = [null, ""];
  };
  for (const piece of pieces) {
    if (piece.kind === "space") {
      text += " ";
      continue;
    }
    if (piece.kind !== "run") {
      endLine();
      addLines(piece, depth, out);
      continue;
    }
    if (last) {
      const isBeside = standsBeside(last.box, piece.box);
      // Blocks side by side are the cells of a hand-made table, or a name and its value.
      if (last.block !== piece.block && isBeside) text += last.block.contains(piece.block) || piece.block.contains(last.block) ? " " : " | ";
      else if (last.block !== piece.block) endLine();
      else if (isSetApart(last, piece)) text += " ";
    }
    text += piece.text;
    last = piece;
  }
  endLine();
  return out;
}

/** @type {(piece: Piece, depth: number, out: Line[]) => void} */
function addLines(piece, depth, out) {
  if (piece.kind === "control") addControl(piece, depth, out);
  else if (piece.kind === "row") addRow(piece, depth, out);
  else if (piece.kind === "group") {
    out.push({ kind: "group", text: givenName(piece.element), role: roleOf(piece.element), depth });
    if (roleOf(piece.element).endsWith("dialog")) out.push({ kind: "text", text: "(dialog)", role: "text", depth });
    linesOf(piece.inner, depth + 1, out);
  } else if (piece.kind === "frame") {
    const { element, box } = piece;
    const place = { id: offer(element), box, origin: frameOrigin(element), path: pathOf(element) };
    out.push({ kind: "frame", text: "", role: "", depth, ...place });
  }
}

/** The whole row on one line, then a line for each control in it. @type {(row: Row, depth: number, out: Line[]) => void} */
function addRow(row, depth, out) {
  const cells = row.cells.map((cell) => linesOf(cell, depth).filter((line) => line.kind !== "group"));
  const isData = (/** @type {Line} */ line) => line.kind === "text" || !/^(button|input|select|textarea)$/.test(line.tag ?? "");
  const texts = cells.map((lines) => lines.filter(isData).map((line) => line.text).join(" ").trim());
  while (texts.at(-1) === "") texts.pop();
  if (cells.flat().some((line) => line.kind === "text")) out.push({ kind: "text", text: texts.join(" | ").trim(), role: "row", depth });
  out.push(...cells.flat().filter((line) => line.kind !== "text"));
}

/** @type {(control: Control, depth: number, out: Line[]) => void} */
function addControl({ element, box, inner, extra }, depth, out) {
  const lines = linesOf(inner, depth).filter((line) => line.kind !== "group");
  const leading = [];
  for (let length = 0; lines[0]?.kind === "text" && (length += lines[0].text.length) <= LONGEST_LABEL; ) {
    leading.push(lines.shift()?.text);
  }
  const content = leading.join(" ").replace(/^\(image: ([^()]*)\)$/, "$1");
  const name = givenName(element) || spokenName(element);
  // What shows is kept beside the name where it says more, such as a price or the chosen option.
  const adds = name && /[\p{L}\p{N}]/u.test(content) && !name.toLowerCase().includes(content.toLowerCase());
  const named = adds ? (content.includes(name) ? content : `${name}: ${content}`) : name || content;
  const isContainer = lines.length || isEditingHost(element) || extra?.startsWith("scrollable");
  const text = named || (isContainer ? tidy(element.getAttribute("title") ?? element.getAttribute("data-placeholder")) : fallbackName(element));
  const title = tidy(element.getAttribute("title"));
  const label = title && !/\p{L}/u.test(text) && !isField(element) ? `${text} ${title}`.trim() : text;
  observedRects.set(element, surfaceOf(element).getBoundingClientRect());
  out.push({
    kind: "element",
    text: shorten(label, 2 * LONGEST_LABEL),
    role: roleOf(element) || "generic",
    depth,
    id: offer(element),
    tag: element.localName,
    state: stateOf(element, label, extra),
    box,
    path: pathOf(element),
  });
  for (const line of lines) out.push(line);
}

/** @type {Document | undefined} */
let observedDocument;

/** @param {number} expansion The pixels to add above and below the viewport, where -1 is the whole page. */
function place(expansion) {
  const { scrollHeight = 0, scrollWidth = 0 } = document.scrollingElement ?? {};
  const [below, right] = [Math.max(0, scrollHeight - innerHeight - scrollY), Math.max(0, scrollWidth - innerWidth - scrollX)];
  const reach = expansion < 0 ? Infinity : expansion;
  const area = { ...viewportBox(), top: -Math.min(reach, scrollY), bottom: innerHeight + Math.min(reach, below) };
  return { area, scroll: { above: scrollY, below, left: scrollX, right } };
}

/**
 * Reads what shows in the frame.
 * @param {{clip?: Box, expansion?: number, afterFrame?: boolean, withFiles?: boolean}} request A child frame gets the
 *   part of it that its parent shows. `afterFrame` lets a screenshot that has just been asked for be drawn first.
 */
async function snapshot({ clip, expansion = 0, afterFrame, withFiles }) {
  if (afterFrame && canWait()) await nextFrame();
  forgetLayout();
  const root = document.documentElement;
  const where = place(expansion);
  const area = clip ? intersect(clip, viewportBox()) : where.area;
  for (const [id, element] of offered) if (!element.isConnected) offered.delete(id);
  lastAimed.id = 0;
  scanStyleSheets();
  forgetPassingText();
  observedText.clear();
  /** @type {Piece[]} */
  const pieces = [];
  if (root) collect(root, { area, block: root, flow: root, delegates: new Set() }, pieces);
  const isFirst = observedDocument !== document;
  observedDocument = document;
  const anchors = withFiles ? document.querySelectorAll("a[href], area[href]") : [];
  const files = [...anchors].flatMap((it) => (/^[^?#]*\.html?($|[?#])|^#/.test(it.getAttribute("href") ?? "") ? [] : addressOf(it)));
  return { isFirst, url: location.href, title: tidy(document.title), place: where, lines: linesWithinReach(pieces), files };
}

/** On a page that will be cut, dialogs and notices come first, since no scrolling would bring them out. @param {Piece[]} pieces */
function linesWithinReach(pieces) {
  const lines = linesOf(pieces, 0);
  const lengthOf = (/** @type {Line} */ { text, tag, state }) => text.length + (tag ? `[9999]<${tag} ${state}>`.length : 0) + 1;
  if (lines.reduce((sum, line) => sum + lengthOf(line), 0) <= SETTINGS.longestContent) return lines;
  let isFixed = false;
  const { fixed = [], rest = [] } = Object.groupBy(pieces, (piece) => {
    const [first] = flatten([piece]);
    const element = first && ("element" in first ? first.element : "block" in first && first.block);
    // A break goes with what it follows.
    if (element) isFixed = !!fixedLayerOf(element);
    return isFixed ? "fixed" : "rest";
  });
  return fixed.length ? linesOf([...fixed, { kind: "break" }, ...rest], 0) : lines;
}

/** Which of these points of a child frame, given in this frame's pixels, nothing covers. @type {(id: number, points: Point[]) => boolean[]} */
function uncovered(id, points) {
  const frame = elementById(id);
  return points.map((point) => [frame, null].includes(elementAt(point)));
}
