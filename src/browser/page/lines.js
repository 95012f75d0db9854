// Turns the collected pieces into the lines of an observation.

/**
 * @typedef {object} Line
 * @property {"text" | "element" | "group" | "frame"} kind
 * @property {string} text
 * @property {string} role
 * @property {number} depth How many groups it lies in.
 * @property {string} [shown] The part of an element's label that a person sees.
 * @property {boolean} [isClaimed] It follows the line of a control that it lies in.
 * @property {number} [id]
 * @property {string} [tag]
 * @property {string} [state]
 * @property {Box} [box]
 * @property {number[]} [path]
 * @property {Point & {scale: number}} [origin]
 */

/** More text than this is not a control's label, but follows it as lines of its own. */
const LONGEST_LABEL = 240;
const SHORTEST_NAME = 4;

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
  /** Space that belongs to the next run, which may begin another line. */
  let gap = "";
  /** The written line breaks since the last text, or none if something else came between. @type {number} */
  let breaks = -Infinity;
  const endLine = () => {
    if (last && text.replaceAll(KEPT_SPACE, "").trim()) {
      const role = isHeading(last.block) ? "heading" : "text";
      if (breaks > 1) out.push({ kind: "text", text: "", role, depth });
      out.push({ kind: "text", text: text.replace(/\s+/g, " ").trim().replaceAll(KEPT_SPACE, " ").trimEnd(), role, depth, box: last.box });
      breaks = 0;
    }
    [last, text] = [null, ""];
  };
  for (const piece of withoutEchoes(withoutGutters(pieces))) {
    if (piece.kind === "space") {
      if (last) gap += piece.text;
      else text += piece.text;
      continue;
    }
    if (piece.kind !== "run") {
      endLine();
      gap = "";
      breaks += piece.kind === "break" && piece.isWritten ? 1 : -Infinity;
      addLines(piece, depth, out);
      continue;
    }
    if (last) {
      const isBeside = standsBeside(last.box, piece.box);
      // Blocks side by side are the cells of a hand-made table, or a name and its value.
      if (last.block !== piece.block && isBeside) text += last.block.contains(piece.block) || piece.block.contains(last.block) ? " " : " | ";
      else if (last.block !== piece.block) endLine();
      else if (!gap && isSetApart(last, piece)) text += " ";
    }
    text += gap + piece.text;
    [last, gap] = [piece, ""];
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

/**
 * Takes a control's first text out of its lines, from behind icons and checkboxes too. Where that is too long, or
 * would come out of its order, it stays, and only its start is given.
 * @type {(lines: Line[], longest: number) => string}
 */
function takeShownText(lines, longest) {
  const isOwn = (/** @type {Line | undefined} */ line) => line?.kind === "text" && !line.isClaimed;
  const start = lines.findIndex(isOwn);
  if (start < 0) return "";
  const worded = lines.slice(0, start).find((line) => hasWords(line.shown ?? ""));
  const isScattered = start > 0 && !lines.slice(start, lines.findLastIndex(isOwn)).every(isOwn);
  const taken = [];
  for (let length = 0; !worded && !isScattered && isOwn(lines[start]); ) {
    length += lines[start].text.length;
    if (length > (taken.length ? longest : 2 * LONGEST_LABEL)) break;
    taken.push(lines.splice(start, 1)[0].text);
  }
  // Initials or a number alone do not say what it is.
  const next = taken.join("").length < (longest ? SHORTEST_NAME : 1) && (worded ?? lines.find(isOwn));
  return tidy([...taken, next ? shorten(next.text, LONGEST_LABEL / 3) : ""].join(" ")).replace(PICTURE_TEXT, "$1");
}

/** @type {(control: Control, depth: number, out: Line[]) => void} */
function addControl({ element, box, inner, reason, extra }, depth, out) {
  const lines = linesOf(inner, depth).filter((line) => line.kind !== "group");
  const isPanel = !!extra?.startsWith("scrollable");
  const field = reason && extra !== "editor" ? unlistedFieldIn(element, inner) : undefined;
  // An editor's later lines stay lines.
  const shown = takeShownText(lines, extra === "editor" ? 0 : LONGEST_LABEL);
  const unnamed = { element, field, shown, isContainer: lines.length > 0 || isPanel || extra === "editor" || isEditingHost(element) };
  const label = labelOf(unnamed);
  observedRects.set(element, surfaceOf(element).getBoundingClientRect());
  out.push({
    kind: "element",
    text: shorten(label, 2 * LONGEST_LABEL),
    shown,
    role: roleOf(field ?? element) || "generic",
    depth,
    id: offer(element),
    tag: element.localName,
    state: [stateOf(field ?? element, label, extra), ...(isPanel ? [] : hintsFor(unnamed, label))].join(" ").trim(),
    box,
    path: pathOf(element),
  });
  for (const line of lines) out.push({ ...line, isClaimed: true });
}

/** Adds to the lines of controls that read alike what tells them apart. @param {Line[]} lines */
function toldApart(lines) {
  const controls = lines.filter((line) => line.kind === "element" && line.role !== "link");
  for (const twins of Map.groupBy(controls, ({ tag, text }) => `${tag} ${text}`).values()) {
    const hints = twins.length > 1 ? differences(twins.map((line) => elementById(line.id ?? 0))) : [];
    hints.forEach((hint, at) => {
      if (!twins[at].state?.includes(hint)) twins[at].state = `${twins[at].state} ${hint}`.trim();
    });
  }
  return lines;
}

/** @type {Document | undefined} */
let observedDocument;

function flowsLeftward() {
  const { writingMode, direction } = getComputedStyle(document.body ?? document.documentElement);
  return writingMode === "horizontal-tb" ? direction === "rtl" : writingMode.endsWith("-rl");
}

/** @param {number} expansion The pixels to add above and below the viewport, where -1 is the whole page. */
function place(expansion) {
  const { scrollHeight = 0, scrollWidth = 0 } = document.scrollingElement ?? {};
  const overflow = Math.max(0, scrollWidth - innerWidth);
  // Such a page starts at its right edge, from which `scrollX` counts down. A screenshot is placed from the left one.
  const left = overflow && flowsLeftward() ? overflow + scrollX : scrollX;
  const [below, right] = [Math.max(0, scrollHeight - innerHeight - scrollY), Math.max(0, overflow - left)];
  const reach = expansion < 0 ? Infinity : expansion;
  const area = { ...viewportBox(), top: -Math.min(reach, scrollY), bottom: innerHeight + Math.min(reach, below) };
  return { area, scroll: { above: scrollY, below, left, right } };
}

/**
 * Reads what shows in the frame.
 * @param {{clip?: Box, expansion?: number, afterFrame?: boolean, withFiles?: boolean}} request A child frame gets the
 *   part of it that its parent shows. `afterFrame` lets a screenshot that has just been asked for be drawn first.
 */
async function snapshot({ clip, expansion = 0, afterFrame, withFiles }) {
  if (afterFrame && canWait()) await nextFrame();
  forgetLayout();
  const where = place(expansion);
  const area = clip ? intersect(clip, viewportBox()) : where.area;
  for (const [id, element] of offered) if (!element.isConnected) offered.delete(id);
  lastAimed.id = 0;
  scanStyleSheets();
  forgetPassingText();
  observedText.clear();
  const pieces = piecesIn(area);
  const isFirst = observedDocument !== document;
  observedDocument = document;
  const anchors = withFiles ? document.querySelectorAll("a[href], area[href]") : [];
  const files = [...anchors].flatMap((it) => (/^[^?#]*\.html?($|[?#])|^#/.test(it.getAttribute("href") ?? "") ? [] : addressOf(it)));
  return { isFirst, url: location.href, title: tidy(document.title), place: where, lines: toldApart(linesWithinReach(pieces)), files };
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
