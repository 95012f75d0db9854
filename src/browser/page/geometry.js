// Where things are, and whether a person can see and reach them.

/**
 * @typedef {{left: number, top: number, right: number, bottom: number}} Box In CSS pixels of the frame's viewport.
 * @typedef {{x: number, y: number}} Point
 */

/** @type {Box} */
const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
/** Fractions of a box at which it is probed, the centre first. */
const PROBES = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.5, 0.15], [0.5, 0.85], [0.04, 0.1], [0.96, 0.9], [0.03, 0.5]];
/** A layer that is this opaque hides, or plainly shuts off, what is under it. */
const COVERING_ALPHA = 0.25;

/** @returns {Box} */
const viewportBox = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @type {(a: Box, b: Box) => Box} */
const intersect = (a, b) => ({
  left: Math.max(a.left, b.left),
  top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right),
  bottom: Math.min(a.bottom, b.bottom),
});

/** Boxes of one pixel are how pages keep text for screen readers only. @param {Box} box */
const hasArea = (box) => box.right - box.left > 1 && box.bottom - box.top > 1;

/** @param {Box} box */
const areaOf = (box) => (hasArea(box) ? (box.right - box.left) * (box.bottom - box.top) : 0);

/** @type {(box: Box, fractions?: number[]) => Point} */
const pointIn = (box, [across, down] = PROBES[0]) => ({
  x: box.left + (box.right - box.left) * across,
  y: box.top + (box.bottom - box.top) * down,
});

/** @type {Map<Element, Box>} */
const contentClips = new Map();

/** @type {Element | null | undefined} */
let knownBackdrop;

/** Call it whenever the page may have moved. */
function forgetLayout() {
  contentClips.clear();
  knownBackdrop = undefined;
  maskedForms.clear();
}

/** @param {CSSStyleDeclaration} style */
const holdsFixed = (style) =>
  [style.transform, style.translate, style.scale, style.filter, style.perspective].some((value) => value !== "none") ||
  /paint|layout|strict|content/.test(style.contain);

/** The ancestor whose clip applies: a positioned box escapes those in between. @type {(element: Element, style: CSSStyleDeclaration) => Element | null} */
function containerOf(element, { position }) {
  if (position !== "fixed" && position !== "absolute") return parentOf(element);
  if (element.matches(":modal, :popover-open")) return null;
  const holds = (/** @type {CSSStyleDeclaration} */ style) =>
    holdsFixed(style) || (position === "absolute" && style.position !== "static");
  return lineage(parentOf(element)).find((ancestor) => holds(getComputedStyle(ancestor))) ?? null;
}

/** Whether the element's overflow is really the viewport's. @param {Element} element */
const standsForViewport = (element) =>
  element === document.documentElement ||
  (element === document.body && getComputedStyle(document.documentElement).overflow === "visible");

/** @param {CSSStyleDeclaration} style */
const isClippedAway = ({ clip, clipPath }) => /^inset\((50|100)%/.test(clipPath) || /^rect\([01]px, [01]px, [01]px/.test(clip);

/** The part of the plane in which the element's own box can show. @type {(element: Element, style?: CSSStyleDeclaration) => Box} */
function clipOf(element, style = getComputedStyle(element)) {
  if (isClippedAway(style)) return { left: 0, top: 0, right: 0, bottom: 0 };
  const container = containerOf(element, style);
  return container ? contentClipOf(container) : EVERYWHERE;
}

/** The part of the plane in which the element's content can show. @type {(element: Element, style?: CSSStyleDeclaration) => Box} */
function contentClipOf(element, style) {
  let clip = contentClips.get(element);
  if (clip) return clip;
  style ??= getComputedStyle(element);
  clip = clipOf(element, style);
  if (style.overflow !== "visible" && !/^(inline|contents)$/.test(style.display) && !standsForViewport(element)) {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    if (style.overflowX !== "visible") clip = intersect(clip, { ...EVERYWHERE, left, right });
    if (style.overflowY !== "visible") clip = intersect(clip, { ...EVERYWHERE, top, bottom });
  }
  contentClips.set(element, clip);
  return clip;
}

/** Whether it is drawn at all, wherever that may be. @type {(element: Element) => boolean} */
function isRendered(element) {
  if (element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return true;
  const parent = parentOf(element);
  const style = getComputedStyle(element);
  return style.display === "contents" && style.visibility === "visible" && !!parent && isRendered(parent);
}

/** Whether the text directly in a rendered element is drawn. @param {Element} element */
const showsOwnText = (element, style = getComputedStyle(element)) =>
  !(element instanceof HTMLDetailsElement && !element.open) && style.contentVisibility !== "hidden";

/** The element's boxes, as far as they show in `area`. A link that wraps has several. @type {(element: Element, area: Box) => Box[]} */
function visibleBoxes(element, area) {
  if (element instanceof HTMLAreaElement) return imageMapBoxes(element, area);
  const clip = intersect(clipOf(element), area);
  const boxes = [...element.getClientRects()].map((rect) => intersect(rect, clip)).filter(hasArea);
  if (boxes.length || hasArea(element.getBoundingClientRect())) return boxes;
  // It has no size of its own, as when its content floats or is positioned.
  const inner = childrenOf(element).flatMap((child) => {
    if (child instanceof Text) return textBoxes(child, intersect(contentClipOf(element), area));
    return child instanceof Element && isRendered(child) ? visibleBoxes(child, area) : [];
  });
  return inner.length || element.localName !== "label" ? inner : [intersect(drawnBox(element), clip)].filter(hasArea);
}

/** Where a style sheet draws the box of a checkbox on its empty label, as near as can be told. @type {(label: Element) => Box} */
function drawnBox(label) {
  const { left, top } = label.getBoundingClientRect();
  const { width, height } = getComputedStyle(label, "::before");
  return { left, top, right: left + (parseFloat(width) || 0), bottom: top + (parseFloat(height) || 0) };
}

/** @type {(region: HTMLAreaElement, area: Box) => Box[]} */
function imageMapBoxes(region, area) {
  const image = document.querySelector(`img[usemap=${quote(`#${region.closest("map")?.name}`)}]`);
  if (!image) return [];
  const { left, top } = image.getBoundingClientRect();
  const numbers = region.coords.split(",").map(Number);
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(region.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const xs = corners.filter((_, i) => i % 2 === 0).map((value) => value + left);
  const ys = corners.filter((_, i) => i % 2 === 1).map((value) => value + top);
  const box = { left: Math.min(...xs), top: Math.min(...ys), right: Math.max(...xs), bottom: Math.max(...ys) };
  return visibleBoxes(image, intersect(box, area));
}

const textRange = new Range();

/** @type {(text: Text, clip: Box) => Box[]} */
function textBoxes(text, clip) {
  textRange.selectNodeContents(text);
  return [...textRange.getClientRects()].map((rect) => intersect(rect, clip)).filter(hasArea);
}

/** What a click at the point would land on. @type {(point: Point) => Element | null} */
function elementAt({ x, y }) {
  let hit = document.elementFromPoint(x, y);
  for (let inner; hit && !isMasked(hit) && (inner = shadowOf(hit)?.elementFromPoint(x, y)) && inner !== hit; ) hit = inner;
  return hit && elementOf(hit);
}

/** @type {(element: Element, hit: Element | null) => boolean} */
function receives(element, hit) {
  if (!hit) return false;
  if (encloses(element, hit) || hit.closest("label")?.control === element) return true;
  // Slotted text counts as its host, although it is drawn inside the shadow tree.
  return !!shadowOf(hit) && encloses(hit, element) && !!element.querySelector("slot");
}

/** A point at which a click lands on the element. @type {(element: Element, boxes: Box[]) => Point | undefined} */
function reachablePoint(element, boxes) {
  for (const probe of PROBES) {
    const point = boxes.slice(0, 4).map((box) => pointIn(box, probe)).find((at) => receives(element, elementAt(at)));
    if (point) return point;
  }
  return undefined;
}

/** @param {CSSStyleDeclaration} style */
function isPainted(style) {
  const alpha = Number(/(?:^rgba\(.*,|\/)\s*([\d.]+)\)$/.exec(style.backgroundColor)?.[1] ?? 1);
  return alpha * Number(style.opacity) >= COVERING_ALPHA || style.backdropFilter !== "none";
}

/** @param {Element} element */
const isOpaque = (element) =>
  (isPainted(getComputedStyle(element)) || element.matches("img, iframe, video, :modal")) && isRendered(element);

/** @param {Element} element */
const isFloating = (element, { position } = getComputedStyle(element)) => position === "absolute" || position === "fixed";

/** The layer that the element lies in, if that stays put while the page scrolls. @param {Element | null} element */
const fixedLayerOf = (element) => lineage(element).find((it) => getComputedStyle(it).position === "fixed");

/** The layer that shuts off the whole page, as behind a dialog or a drawer. */
function backdrop() {
  if (knownBackdrop !== undefined) return knownBackdrop;
  const view = viewportBox();
  const fillsView = (/** @type {Element} */ it) =>
    it.matches(":modal") || (areaOf(it.getBoundingClientRect()) > 0.95 * areaOf(view) && !getComputedStyle(it).zIndex.startsWith("-"));
  const layers = PROBES.map((probe) => fixedLayerOf(elementAt(pointIn(view, probe))));
  return (knownBackdrop = (layers.every(Boolean) && layers.find((it) => it && fillsView(it))) || null);
}

/** A notice can be read through the faint backdrop of a native dialog. @type {(element: Element, dialog: Element, point: Point) => boolean} */
function showsBeside(element, dialog, { x, y }) {
  const { left, top, right, bottom } = dialog.getBoundingClientRect();
  const isBeside = x < left || x > right || y < top || y > bottom;
  return isBeside && !isPainted(getComputedStyle(dialog, "::backdrop")) && !!fixedLayerOf(element);
}

/** Whether something opaque lies over the element at the point. A clear layer, such as a stretched link, does not. @type {(element: Element, point: Point) => boolean} */
function isObscuredAt(element, point) {
  const hit = elementAt(point);
  if (!hit || encloses(element, hit) || encloses(hit, element)) return false;
  if (hit.matches(":modal") && showsBeside(element, hit, point)) return false;
  // Hit tests pass through such an element, so what they find may lie under it.
  if (getComputedStyle(element).pointerEvents === "none" && !hit.closest(":modal")) return false;
  for (const layer of lineage(hit)) {
    if (encloses(layer, element)) break;
    if (isOpaque(layer)) return true;
  }
  return false;
}

/** Whether all of the boxes are hidden by other things. Outside the viewport that cannot be tested. @type {(element: Element, boxes: Box[]) => boolean} */
function isObscured(element, boxes) {
  const view = viewportBox();
  const ends = boxes.length > 1 ? [boxes[0], boxes[boxes.length - 1]] : boxes;
  return ends.every((box) => {
    const seen = intersect(box, view);
    return hasArea(seen) && PROBES.slice(0, 3).every((probe) => isObscuredAt(element, pointIn(seen, probe)));
  });
}

/** The largest part of the element's box that the pop-up leaves free, so that no mark is drawn across it. @type {(popUp: {element: Element, box: Box}, element: Element, box: Box) => Box} */
function partBeside({ element: popUp, box: cover }, element, box) {
  const shared = intersect(cover, box);
  if (!hasArea(shared) || encloses(popUp, element) || encloses(element, popUp)) return box;
  if (!encloses(popUp, elementAt(pointIn(shared))) || !isObscuredAt(surfaceOf(element), pointIn(shared))) return box;
  const sides = [{ ...box, right: cover.left }, { ...box, left: cover.right }, { ...box, bottom: cover.top }, { ...box, top: cover.bottom }];
  return sides.map((side) => intersect(side, box)).filter(hasArea).sort((a, b) => areaOf(b) - areaOf(a))[0] ?? box;
}

/** Where a frame's content starts, and how it is scaled. @param {Element} frame */
function frameOrigin(frame) {
  const rect = frame.getBoundingClientRect();
  const style = getComputedStyle(frame);
  const scale = rect.width / /** @type {HTMLElement} */ (frame).offsetWidth || 1;
  return {
    x: rect.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scale,
    y: rect.top + (frame.clientTop + parseFloat(style.paddingTop)) * scale,
    scale,
  };
}

/** Where a point of a frame's content lies here, however the frame is scaled or turned. @type {(frame: Element, point: Point) => Point} */
function outOfFrame(frame, { x, y }) {
  let matrix = new DOMMatrix().scale(frame.currentCSSZoom ?? 1);
  for (const step of lineage(frame)) {
    const { transform, rotate, scale } = getComputedStyle(step);
    const [across = 1, down = across] = scale === "none" ? [] : scale.split(" ").map(Number);
    matrix = new DOMMatrix().rotate(parseFloat(rotate) || 0).scale(across, down).multiply(new DOMMatrix(transform)).multiply(matrix);
  }
  // Only the centre of a box stays the centre of its bounds.
  const { offsetWidth, offsetHeight, clientLeft, clientTop } = /** @type {HTMLElement} */ (frame);
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const fromCentre = matrix.transformPoint({
    x: x + clientLeft + parseFloat(paddingLeft) - offsetWidth / 2,
    y: y + clientTop + parseFloat(paddingTop) - offsetHeight / 2,
    w: 0,
  });
  const centre = pointIn(frame.getBoundingClientRect());
  return { x: centre.x + fromCentre.x, y: centre.y + fromCentre.y };
}
