// Chooses what a person would scroll. `wheel.js` scrolls it.

/** Less room than this is a rounding error or a stray shadow. */
const LEAST_ROOM = 4;

/** How strongly a scroller claims the wheel. */
const Claim = { LAST_RESORT: 1, PAGE: 2, CENTRE: 3, POINTER: 4, OVERLAY: 5, NAMED: 6 };

/** @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
const isScrollPanel = (element, style) =>
  /auto|scroll|hidden/.test(style.overflowY) &&
  element.scrollHeight - element.clientHeight > LEAST_ROOM &&
  !standsForViewport(element) &&
  // A search can scroll one that has no bar, and there must be a way back.
  (style.overflowY !== "hidden" || element.scrollTop > 0 || takesWheel(element));

/** Whether it listens for the wheel, and so may move by itself, as a map or a slide show does. @param {Element} element */
const takesWheel = (element) => !standsForViewport(element) && !isField(element) && listenedUses(element).includes("wheel");

/** What the pointer was last moved onto, innermost first. What slides under it later was not pointed at. @type {Element[]} */
let pointedAt = [];
/** @type {Point | undefined} */
let pointer;

/** @param {PointerEvent} event */
function notePointer({ isTrusted, clientX: x, clientY: y }) {
  if (!isTrusted) return;
  pointer = { x, y };
  pointedAt = [...lineage(elementAt(pointer))];
}

/** A wide table or a row of cards. @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
const isSidewaysPanel = (element, style) =>
  /auto|scroll/.test(style.overflowX) && element.scrollWidth - element.clientWidth > LEAST_ROOM && !standsForViewport(element);

/** @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
const isOfferedPanel = (element, style) => isScrollPanel(element, style) || isSidewaysPanel(element, style);

/** The panel that was clicked last, if nothing has been since. Only that one is ever moved sideways. @type {Element | null} */
let chosenPanel = null;
const choosePanel = (/** @type {Element | null} */ panel) => (chosenPanel = panel);

/** @param {Element} scroller */
function sidewaysRoomIn(scroller) {
  const passed = Math.round(Math.abs(scroller.scrollLeft));
  return { above: passed, below: Math.max(0, scroller.scrollWidth - scroller.clientWidth - passed) };
}

/** @type {(scroller: Element, towards: "above" | "below") => boolean} */
const movesSideways = (scroller, towards) =>
  scroller === chosenPanel && roomIn(scroller)[towards] <= LEAST_ROOM && sidewaysRoomIn(scroller)[towards] > 0;

/** @param {Element} scroller */
function roomIn(scroller) {
  const range = scroller.scrollHeight - scroller.clientHeight;
  // A list that grows upwards counts from its bottom.
  const isReversed = getComputedStyle(scroller).flexDirection === "column-reverse" && scroller.scrollTop <= 0;
  const above = Math.round(isReversed ? range + scroller.scrollTop : scroller.scrollTop);
  return { above, below: Math.max(0, range - above) };
}

/** @param {Element} panel */
function panelState(panel) {
  const [style, room, sideways] = [getComputedStyle(panel), roomIn(panel), sidewaysRoomIn(panel)];
  const upright = isScrollPanel(panel, style) ? ` above="${room.above}px" below="${room.below}px"` : "";
  return `scrollable${upright}${isSidewaysPanel(panel, style) ? ` left="${sideways.above}px" right="${sideways.below}px"` : ""}`;
}

/** The page's own scroller, unless the page has locked it, as it does behind a dialog. */
function pageScroller() {
  const sources = [document.documentElement, document.body].filter((it) => it && standsForViewport(it));
  return sources.some((it) => /hidden|clip/.test(getComputedStyle(it).overflowY)) ? null : document.scrollingElement;
}

/** A drawer often stands beside its backdrop in the tree, and away from the middle. @param {Element} panel */
function standsOnBackdrop(panel) {
  const layer = backdrop();
  return !!layer && !encloses(layer, panel) && isRendered(panel) && !!usableBox(panel, viewportBox());
}

/** @type {(scroller: Element, middle: Element | null) => number} */
function claimOf(scroller, middle) {
  if (scroller === document.scrollingElement) {
    if (window === top) return Claim.PAGE;
    return document.documentElement.matches(":hover") ? Claim.POINTER : Claim.LAST_RESORT;
  }
  if (standsOnBackdrop(scroller)) return Claim.OVERLAY + Number(scroller.matches(":hover")) / 2;
  const overlay = fixedLayerOf(middle);
  const isSide = scroller.closest("nav, aside, [role=navigation], textarea");
  if (scroller.matches("[role=listbox], [role=menu]") && isFloating(scroller)) return Claim.OVERLAY;
  if (scroller.matches(":hover") && !isSide) return Claim.POINTER + Number(!!overlay && encloses(overlay, scroller)) * 1.5;
  if (overlay && encloses(overlay, scroller) && !isSide) return Claim.OVERLAY;
  return encloses(scroller, middle) && window === top ? Claim.CENTRE : Claim.LAST_RESORT;
}

/**
 * The scroller of this frame that has the best claim, among those that can move that way.
 * @param {"above" | "below"} towards
 * @param {number | null} id The element over which the wheel is turned, if one was named.
 */
function bestScroller(towards, id) {
  const page = pageScroller();
  const canMove = (/** @type {Element} */ it) =>
    (it === page || isScrollPanel(it, getComputedStyle(it))) && roomIn(it)[towards] > 0;
  if (chosenPanel?.isConnected && id === null && movesSideways(chosenPanel, towards)) {
    return { id: offer(chosenPanel), claim: Claim.NAMED, area: 0 };
  }
  const moves = (/** @type {Element} */ it) => canMove(it) || (takesWheel(it) && !isScrollPanel(it, getComputedStyle(it)));
  if (id !== null) {
    const scroller = [...lineage(elementById(id)), ...(page ? [page] : [])].find(moves);
    return scroller ? { id: offer(scroller), claim: Claim.NAMED, area: 0 } : null;
  }
  const view = viewportBox();
  const middle = elementAt(pointIn(view));
  const overflowing = descendants(document.documentElement).filter((it) => it === page || it.scrollHeight > it.clientHeight);
  const layer = fixedLayerOf(middle);
  // At the end of a dialog, it is of no use to move the page that lies hidden behind it.
  const inLayer = layer && overflowing.find((it) => isScrollPanel(it, getComputedStyle(it)) && (encloses(layer, it) || standsOnBackdrop(it)));
  const movable = overflowing.filter((it) => canMove(it) && !(inLayer && it === page));
  const widget = pointedAt.find((it) => it.matches(":hover") && moves(it));
  if (widget && !movable.includes(widget) && widget !== page) movable.push(widget);
  if (inLayer && !movable.length) return { id: offer(inLayer), claim: Claim.LAST_RESORT, area: 0 };
  const candidates = movable.flatMap((scroller) => {
    const box = scroller === page ? view : isRendered(scroller) && usableBox(scroller, view);
    return box ? [{ id: offer(scroller), claim: claimOf(scroller, middle), area: areaOf(box) }] : [];
  });
  return candidates.sort((a, b) => b.claim - a.claim || b.area - a.area)[0] ?? null;
}

/** The page's scroller, if it can move that way. @param {"above" | "below"} towards */
function pageWithRoom(towards) {
  const page = pageScroller();
  return page && roomIn(page)[towards] > 0 ? page : null;
}

/** @param {"above" | "below"} towards */
function windowScroller(towards) {
  const page = pageWithRoom(towards);
  return page && offer(page);
}

/** The nearest panel that holds the element, or is it. A frame's page counts as one, and the window does not. @param {number} id */
function panelAround(id) {
  const page = window === top ? null : pageScroller();
  const panel = lineage(elementById(id)).find((it) => isScrollPanel(it, getComputedStyle(it)) || takesWheel(it));
  const scroller = panel ?? (page && page.scrollHeight - page.clientHeight > LEAST_ROOM ? page : null);
  choosePanel(null);
  return scroller && offer(scroller);
}

/** Says how far down the window is, and then puts it at `top`, if that is given. @param {number | null} top */
function holdWindow(top) {
  const found = scrollY;
  if (top !== null) scrollTo({ top, behavior: "instant" });
  return found;
}
