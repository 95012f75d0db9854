// The text that shows in an element: its own, a picture's description, or what a style sheet adds.

const PICTURE_TAGS = new Set(["img", "canvas", "video", "svg", "progress", "meter"]);
/** Stands for a space that the page keeps, as in code. No text holds one: see `legible`. */
const KEPT_SPACE = "\u001F";
const PICTURE_TEXT = /^\s*\(image: (.*)\)\s*$/;
const CANVAS_TEXT = " (canvas) ";
const LONG_TEXT = 600;

/** The text that the latest observation showed, by the element that it is directly in. @type {Map<Element, string[]>} */
const observedText = new Map();

/** @type {(parent: Element, node: Text) => unknown} */
const noteObserved = (parent, node) => observedText.set(parent, [...(observedText.get(parent) ?? []), node.data]);

/** @param {Element} element */
function pictureText(element) {
  if (!PICTURE_TAGS.has(element.localName) && element.getAttribute("role") !== "img") return "";
  if (element instanceof HTMLProgressElement || element instanceof HTMLMeterElement) {
    return ` (${element.localName}: ${element.value} of ${element.max}) `;
  }
  const name = givenName(element) || tidy(element.getAttribute("alt") ?? element.querySelector(":scope > title")?.textContent);
  if (name) return ` (image: ${shorten(name, 200)}) `;
  return element instanceof HTMLCanvasElement && !isBlank(element) ? CANVAS_TEXT : "";
}

/** What the tooltip says of an icon or of initials. @param {Element} element */
function tooltipText(element) {
  const title = element.hasAttribute("title") && tidy(element.textContent).length <= 3 && !pictureText(element) && tidy(element.getAttribute("title"));
  return title ? ` (${shorten(title, 100)}) ` : "";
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
  out.push({ kind: "run", text: legible(text), box: boxes[0], block: around.block, flow: around.flow });
}

/** The numbers in a gutter would all come before the lines of code that they stand beside. @param {Piece[]} pieces */
function withoutGutters(pieces) {
  const runs = pieces.filter((piece) => piece.kind === "run");
  const numberIn = (/** @type {Run} */ run) => Number(legible(run.text));
  const counts = (/** @type {number} */ at) =>
    runs[at]?.mayNumberLine && runs[at + 1]?.mayNumberLine && numberIn(runs[at + 1]) === numberIn(runs[at]) + 1 && !standsBeside(runs[at].box, runs[at + 1].box);
  const gutter = new Set(runs.filter((run, at) => run.mayNumberLine && [at - 2, at - 1, at].some((it) => counts(it) && counts(it + 1))));
  // Numbers with no code beside them are the page's content.
  const [first] = gutter;
  const isBeside = (/** @type {Piece} */ it) =>
    "box" in it && it.box.left >= first.box.right && it.box.top < first.box.bottom && it.box.bottom > first.box.top;
  const isCodePiece = (/** @type {Piece} */ it) =>
    it.kind === "run" ? !it.mayNumberLine && isCode(getComputedStyle(it.block)) : it.kind === "control" && it.extra === "editor";
  const hasCode = first && pieces.some((it) => isBeside(it) && isCodePiece(it));
  return hasCode ? pieces.filter((piece) => piece.kind !== "run" || !gutter.has(piece)) : pieces;
}

/** The pieces, less each picture's description that only repeats the text beside it. @param {Piece[]} pieces */
function withoutEchoes(pieces) {
  const wordsOf = (/** @type {Piece | undefined} */ piece) =>
    flatten(piece ? [piece] : []).map((it) => (it.kind === "run" && !PICTURE_TEXT.test(it.text) ? it.text : "")).join("");
  return pieces.filter((piece, at) => {
    const name = piece.kind === "run" && PICTURE_TEXT.exec(piece.text)?.[1];
    const isEcho = (/** @type {string} */ words) => !!name && repeats(words, name) && words.length <= 2 * name.length;
    return !name || ![pieces[at - 1], pieces[at + 1]].some((it) => isEcho(tidy(wordsOf(it))));
  });
}

/** @type {(node: Text, parent: Element, style: CSSStyleDeclaration, around: Surroundings, out: Piece[]) => void} */
function collectText(node, parent, style, around, out) {
  const keepsSpaces = /^(preserve|break-spaces)$/.test(style.whiteSpaceCollapse) || (node.data.includes("\u00A0") && isCode(style));
  const linesIn = (/** @type {string} */ text) => {
    const kept = keepsSpaces ? legible(text).replace(/[ \u00A0]/g, KEPT_SPACE).replaceAll("\t", KEPT_SPACE.repeat(4)) : legible(text);
    return style.whiteSpaceCollapse === "collapse" ? [kept] : kept.split("\n");
  };
  if (!/\S/.test(node.data)) {
    const last = out.at(-1);
    if (keepsSpaces) addBroken(linesIn(node.data), (text) => ({ kind: "space", text }), out);
    else if (last?.kind === "run") last.text += " ";
    else if (!last && around.flow !== parent && !node.nextSibling) out.push({ kind: "space", text: " " });
    return;
  }
  const clip = intersect(contentClipOf(parent, style), around.area);
  const boxes = textBoxes(node, clip);
  if (!boxes.length || isInkless(style) || (parent !== around.uncovered && isObscured(parent, boxes))) {
    if (keepsSpaces && node.data.includes("\n")) out.push({ kind: "break" });
    return;
  }
  noteObserved(parent, node);
  let text = node.length > LONG_TEXT ? visiblePart(node, clip) : node.data;
  if (around.struck) text = text.replace(/\S(.*\S)?/s, "~~$&~~");
  const [{ block, flow }, isNumber] = [around, /^\s*\d[\d\s]*$/.test(text)];
  addBroken(linesIn(text), (line) => ({ kind: "run", text: line, box: boxes[0], lastBox: boxes.at(-1), block, flow, mayNumberLine: isNumber && isCode(style) }), out);
}

/** @type {(lines: string[], pieceOf: (line: string) => Piece, out: Piece[]) => void} */
function addBroken(lines, pieceOf, out) {
  lines.forEach((line, number) => {
    if (number) out.push({ kind: "break", isWritten: true });
    if (line) out.push(pieceOf(line));
  });
}

/** @param {CSSStyleDeclaration} style */
const isCode = (style) => style.fontFamily.includes("monospace");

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
