// Where to turn the wheel so that it reaches a scroller, and what came of it.

/** Fractions of a box. The edges come first, where fewer things lie that could take the wheel. */
const WHEEL_PROBES = [[0.98, 0.5], [0.02, 0.5], ...PROBES];
const WHEEL_PATIENCE_MS = 1000;

/**
 * @typedef {object} Turn
 * @property {Element} scroller
 * @property {"above" | "below"} towards
 * @property {Point} delta
 * @property {Map<Element, Point>} offsets Of all that could move, from before.
 * @property {Promise<unknown>} landed
 * @property {WheelEvent} [event]
 * @property {boolean} [isOver]
 * @property {boolean} [hasChanged] Something in the scroller has, since the wheel turned.
 */

/** @type {Turn | undefined} */
let turn;

/** @param {Element} scroller */
const shownPartOf = (scroller) =>
  scroller === document.scrollingElement ? viewportBox() : intersect(scroller.getBoundingClientRect(), viewportBox());

/** One screenful, less the bars that stay put, under which a line would otherwise pass unseen. @param {Element} scroller */
function screenful(scroller) {
  const box = shownPartOf(scroller);
  const height = box.bottom - box.top;
  const isBar = (/** @type {Element} */ it) =>
    /fixed|sticky/.test(getComputedStyle(it).position) && it.getBoundingClientRect().height < height / 3;
  const barAt = (/** @type {number} */ y) => lineage(elementAt({ x: pointIn(box).x, y })).find(isBar)?.getBoundingClientRect();
  return (barAt(box.bottom - 2)?.top ?? box.bottom) - (barAt(box.top + 2)?.bottom ?? box.top);
}

/** A bar may stick only once the page has moved, so this looks ahead, and is back before the page can tell. @type {(scroller: Element, sign: number) => number} */
function nextScreenful(scroller, sign) {
  const [start, here] = [scroller.scrollTop, screenful(scroller)];
  scroller.scrollTo({ top: start + sign * here, behavior: "instant" });
  const there = screenful(scroller);
  scroller.scrollTo({ top: start, behavior: "instant" });
  return Math.min(here, there);
}

/** Whether a wheel at the point gets to the scroller, and is not taken by something inside it. @type {(scroller: Element, point: Point) => boolean} */
function wheelReaches(scroller, point) {
  for (const step of lineage(elementAt(point))) {
    if (step === scroller || (scroller === document.scrollingElement && standsForViewport(step))) return true;
    if (FRAME_TAGS.has(step.localName) || step.matches("[type=number]:focus") || isOfferedPanel(step, getComputedStyle(step))) return false;
    // A listener on a wrapper of the same size is the scroller's own.
    if (takesWheel(step) && areaOf(shownPartOf(step)) < 0.9 * areaOf(shownPartOf(scroller))) return false;
  }
  return false;
}

/** Whether the browser itself would move it. @type {(element: Element, isSideways: boolean, towards: "above" | "below") => boolean} */
const hasWheelRoom = (element, isSideways, towards) =>
  (element === pageScroller() || (!standsForViewport(element) && /auto|scroll/.test(getComputedStyle(element)[isSideways ? "overflowX" : "overflowY"]))) &&
  (isSideways ? sidewaysRoomIn(element) : roomIn(element))[towards] > 0;

/**
 * Gives the point and the amount for a turn of the wheel, and begins to watch for its effect.
 * @param {number | null} id The scroller, or none if nothing is known to scroll.
 * @param {"above" | "below"} towards
 * @param {number | null} pixels
 */
function aimWheel(id, towards, pixels) {
  const scroller = id === null ? (document.scrollingElement ?? document.documentElement) : elementById(id);
  if (!scroller) return { point: undefined, delta: { x: 0, y: 0 } };
  const sign = towards === "below" ? 1 : -1;
  const rightwards = getComputedStyle(scroller).direction === "ltr" ? sign : -sign;
  const delta = movesSideways(scroller, towards)
    ? { x: rightwards * (pixels ?? 0.8 * scroller.clientWidth), y: 0 }
    : { x: 0, y: sign * (pixels ?? nextScreenful(scroller, sign)) };
  const box = shownPartOf(scroller);
  const points = [...(pointer && scroller.matches(":hover") ? [pointer] : []), ...WHEEL_PROBES.map((probe) => pointIn(box, probe))];
  const wheelMoves = (/** @type {Element} */ it) => hasWheelRoom(it, !!delta.x, towards);
  // At the end of a dialog, the wheel would move the page behind it.
  const point = id === null ? pointIn(box) : points.find((it) => (wheelMoves(scroller) || takesWheel(scroller)) && wheelReaches(scroller, it));
  const movable = [scroller, ...lineage(elementAt(point ?? pointIn(box))), document.scrollingElement ?? scroller];
  const { promise: landed, resolve } = Promise.withResolvers();
  /** @type {Turn} */
  const begun = (turn = { scroller, towards, delta, landed, offsets: new Map(movable.map((it) => [it, { x: it.scrollLeft, y: it.scrollTop }])) });
  const native = [...lineage(scroller), document.scrollingElement ?? scroller].find(wheelMoves);
  // A widget that lets the wheel pass must not cut the screenful of what is around it to its own size.
  const rest = native && native !== scroller && pixels === null ? sign * nextScreenful(native, sign) - delta.y : 0;
  // Chromium scrolls away from the page's thread, which hears of it some frames later.
  const onWheel = (/** @type {WheelEvent} */ event) => {
    begun.event = event;
    new MutationObserver((_, observer) => ((begun.hasChanged = true), observer.disconnect())).observe(scroller, ALL_CHANGES);
    setTimeout(() => (native && !event.defaultPrevented ? undefined : nextFrame().then(resolve)));
  };
  const signal = AbortSignal.timeout(WHEEL_PATIENCE_MS);
  addEventListener("wheel", onWheel, { capture: true, passive: true, once: true, signal });
  const onEnd = () => {
    if (turn !== begun || !begun.event) return;
    if (!begun.event.defaultPrevented && !begun.isOver) native?.scrollBy({ top: rest, behavior: "instant" });
    begun.isOver = true;
    resolve(null);
  };
  addEventListener("scrollend", onEnd, { capture: true, signal });
  setTimeout(resolve, WHEEL_PATIENCE_MS);
  return { point, delta };
}

const wheelLanded = () => (canWait() ? turn?.landed.then(() => null) : null);

/** Does what dragging the scroll bar would, where no wheel gets through. */
function dragScrollBar() {
  if (turn) turn.scroller.scrollBy({ left: turn.delta.x, top: turn.delta.y, behavior: "instant" });
}

/** What has moved since `aimWheel`, if anything has. A widget that moves by itself does so by no known amount. */
function wheelOutcome() {
  if (!turn) return null;
  const { scroller, towards, offsets, event, hasChanged } = turn;
  for (const [element, { x, y }] of offsets) {
    const [across, down] = [Math.abs(element.scrollLeft - x), Math.abs(element.scrollTop - y)];
    if (across + down < 1 || !element.isConnected) continue;
    const name = givenName(element);
    const panel = name ? `the panel ${quote(name)}` : "a panel";
    const what = element !== document.scrollingElement ? panel : window === top ? "the page" : "a frame";
    const left = (across > down ? sidewaysRoomIn(element) : roomIn(element))[towards];
    return { what, moved: Math.round(Math.max(across, down)), left, isSideways: across > down };
  }
  const isDrawn = !!event?.defaultPrevented && descendants(scroller).some((it) => it instanceof HTMLCanvasElement);
  const isTaken = !!event && (event.defaultPrevented || usesAlong(elementAt(event)).includes("wheel") || ask("uses").includes("wheel"));
  if (isTaken && (hasChanged || isDrawn)) return { what: standsForViewport(scroller) ? "the page" : "a widget", isPageStuck: !standsForViewport(scroller) && !!pageWithRoom(towards) };
  // The next turn of the wheel is for whatever lies around it.
  pointedAt = [];
  return null;
}
