// Finds where to put the pointer so that it lands on an element.

/** @param {Element} element */
function isAnimated(element) {
  return document.getAnimations().some(({ effect, playState }) => {
    const target = effect instanceof KeyframeEffect ? effect.target : null;
    return playState === "running" && !!target && encloses(target, element);
  });
}

/** @param {Element | null} hit */
function coveredBy(hit) {
  const floats = (/** @type {Element} */ layer) => /fixed|sticky|absolute/.test(getComputedStyle(layer).position);
  const cover = lineage(hit).find(floats) ?? hit;
  return new Refusal(`it is covered by ${cover ? describe(cover) : "something else"}. Close that or deal with it first.`);
}

/** @type {(element: Element) => Point | undefined} */
function pointOn(element) {
  forgetLayout();
  const boxes = visibleBoxes(element, viewportBox());
  // The middle of a card may be a button of its own, which does something else.
  const isBare = (/** @type {Point} */ point) => {
    const hit = elementAt(point);
    const inner = lineage(hit).find((step) => step === element || isOffered(step));
    return receives(element, hit) && (inner === element || !inner || !encloses(element, inner));
  };
  const points = boxes.slice(0, 4).flatMap((box) => PROBES.map((probe) => pointIn(box, probe)));
  const point = points.find(isBare) ?? reachablePoint(element, boxes);
  return point ?? (boxes[0] && isOwnDecoration(element, elementAt(points[0])) ? points[0] : undefined);
}

/**
 * Scrolls the element into view if need be, and gives a point at which a click lands on it.
 * @param {number} id
 * @param {{evenDisabled?: boolean, centre?: boolean}} options
 * @returns {Point & {still: boolean}}
 */
function aim(id, { evenDisabled, centre }) {
  const element = elementById(id);
  if (!evenDisabled && isDisabled(element)) throw disabled();
  const surface = surfaceOf(element);
  if (!isFieldRendered(surface) && !(surface instanceof HTMLAreaElement)) {
    throw new Refusal("it is hidden now. Open whatever holds it, or use an index from the next observation.");
  }
  let point = centre ? undefined : pointOn(surface);
  // Another alignment may bring it out from under a sticky header or footer.
  for (const block of /** @type {const} */ (["center", "end", "start"])) {
    if (point) break;
    surface.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    point = pointOn(surface);
  }
  if (!point) {
    const [box] = visibleBoxes(surface, viewportBox());
    if (!box) throw new Refusal("it cannot be scrolled into view. Open whatever holds it first.");
    const hit = elementAt(pointIn(box));
    if (looksDisabled(element)) throw disabled();
    if (hit && encloses(hit, surface)) throw new Refusal("it does not take clicks at present. Try another element.");
    throw coveredBy(hit);
  }
  const [before, now] = [observedRects.get(element), surface.getBoundingClientRect()];
  observedRects.set(element, now);
  [aimedAt, lastAimed.id] = [surface, id];
  const hasMoved = !before || Math.abs(before.x - now.x) + Math.abs(before.y - now.y) + Math.abs(before.width - now.width) > 1;
  return { ...point, still: !hasMoved && !(isAnimated(surface) && runningAnimations().length > 0) };
}

/** @type {Element | null} */
let aimedAt = null;
/** What the model must be told if the press missed. */
let strayPress = "";

function forgetAim() {
  aimedAt = null;
  strayPress = "";
}

/** The pointer's own arrival may raise something over the element, after the test of what it would hit. @param {PointerEvent} event */
function notePress({ isTrusted, clientX: x, clientY: y }) {
  if (!isTrusted || !aimedAt?.isConnected) return;
  const hit = elementAt({ x, y });
  if (!hit || receives(aimedAt, hit) || isOwnDecoration(aimedAt, hit)) return;
  strayPress = `The page changed as the pointer arrived, so the click landed on ${describe(hit)} instead.`;
}

const disabled = () => new Refusal("it is disabled. The page may need something else to be done first.");

/** Carries a point of a child frame into this frame's pixels. @type {(id: number, inner: Point) => Point} */
function throughFrame(id, inner) {
  const frame = elementById(id);
  const point = outOfFrame(frame, inner);
  const hit = elementAt(point);
  if (hit !== frame) throw coveredBy(hit);
  return point;
}

/**
 * What a click needs to know beforehand. Some native controls open a window that no screenshot shows.
 * @param {number} id
 * @returns {"select" | "panel" | "double" | "right" | "leaving" | "reloading" | "plain"}
 */
function clickKind(id) {
  const element = elementById(id);
  if (element.matches("input[type=color]")) throw new Refusal('it is a colour field. Type a colour into it, such as "#3366ff".');
  if (element instanceof HTMLSelectElement && !isDisabled(element)) return "select";
  const style = getComputedStyle(element);
  const focused = focusedElement();
  const leavesField = focused && focused !== element && (isField(focused) || isEditingHost(focused));
  const single = isCssImage(element) ? "reloading" : leavesField ? "leaving" : "plain";
  choosePanel(null);
  if (isDeclaredControl(element)) return single;
  const uses = observedUses.get(offered.get(id) ?? element);
  if (uses === undefined && isOfferedPanel(element, style)) {
    choosePanel(element);
    return "panel";
  }
  if (!uses || uses.includes("click") || element.matches(CLICK_ATTRIBUTES)) return single;
  if (uses.includes("double")) return "double";
  if (!uses.includes("menu") || uses.includes("press")) return single;
  const isHeardAbove = style.cursor === "pointer" && usesAlong(element).includes("click");
  const isHeardInside = descendants(element).some((it) => !isOffered(it) && /click|press/.test(listenedUses(it)));
  return isHeardAbove || isHeardInside ? single : "right";
}

/** @param {Element} element */
const isCssImage = (element) => [null, "::before", "::after"].some((part) => getComputedStyle(element, part).content.startsWith("url("));

/** Where the element has gone, if the press of the button has moved it from under the pointer. @param {number} id */
function dodgedTo(id) {
  const element = elementById(id);
  const [before, now] = [observedRects.get(element), surfaceOf(element).getBoundingClientRect()];
  return before && (before.x !== now.x || before.y !== now.y) ? pointOn(surfaceOf(element)) : null;
}

/** @param {number} id */
const focusOn = (id) => /** @type {HTMLElement} */ (elementById(id)).focus();

/**
 * Where to let go of something that is dragged onto the element. It is a little past the middle, since a
 * sortable list swaps two items only once the pointer has crossed it.
 * @type {(id: number, from: Point) => Point}
 */
function dropPoint(id, from) {
  const element = elementById(id);
  const { x, y } = aim(id, { evenDisabled: true });
  const past = { x: x + 2 * Math.sign(x - from.x), y: y + 2 * Math.sign(y - from.y) };
  return receives(element, elementAt(past)) ? past : { x, y };
}

/** Brings a point of the observed area into the viewport. @type {(point: Point) => Point & {hit: string}} */
function reveal({ x, y }) {
  const before = scrollY;
  if (y < 0 || y >= innerHeight) scrollBy({ top: y - innerHeight / 2, behavior: "instant" });
  const point = { x, y: y - (scrollY - before) };
  const hit = elementAt(point);
  return { ...point, hit: hit && !standsForViewport(hit) ? describe(hit) : "the page's background" };
}
