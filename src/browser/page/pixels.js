// What plain mouse and keyboard input needs to know. Rust asks every frame, since it names no element.

/** The action's latest event to which a desktop browser has an answer of its own. @type {Event | null} */
let lastInput = null;
const noteInput = (/** @type {Event} */ event) => (lastInput = event);
const forgetInput = () => (lastInput = null);

function watchInput() {
  for (const type of ["keydown", "contextmenu"]) addEventListener(type, noteInput, true);
}
// Before any listener of the page's, which might stop the event.
watchInput();

/** Whether the page has kept the browser from answering. */
const tookInput = () => !!lastInput?.defaultPrevented;

/** @param {Point} point */
function isCssImageAt(point) {
  const hit = elementAt(point);
  return !!hit && isCssImage(hit);
}

/**
 * How the focused element takes text, or null if the focus is not in this frame.
 * @returns {"list" | "picker" | "lines" | "boxes" | "line" | "other" | null}
 */
function focusKind() {
  if (dropdown?.select.matches(":open")) return "list";
  if (pickerField()) return "picker";
  const field = focusedElement();
  if (!field || !document.hasFocus() || FRAME_TAGS.has(field.localName)) return null;
  if (!takesText(field)) return field instanceof HTMLSelectElement ? "line" : "other";
  // The unseen text area of a terminal or a spreadsheet wants each line sent by itself.
  if (!(field instanceof HTMLInputElement)) return isKeyCatcher(field) ? "line" : "lines";
  return boxesFrom(field).length > 1 ? "boxes" : "line";
}

/** In the frames around the pointer's own, that is the frame's element. */
function hoveredElement() {
  let hovered = null;
  for (let root = /** @type {ParentNode | undefined} */ (document), inner; (inner = [...(root?.querySelectorAll(":hover") ?? [])].at(-1)); ) {
    hovered = inner;
    root = shadowOf(inner);
  }
  return hovered;
}

/** @type {Promise<null> | undefined} */
let scrollEnd;

/**
 * Says whether the wheel could move something of this frame, which the page would hear of only some frames later.
 * Gives null where no listener would run.
 * @param {Point} delta
 */
function expectScroll({ x, y }) {
  if (!canWait()) return null;
  const moves = (/** @type {Element} */ it) =>
    (!!x && hasWheelRoom(it, true, x > 0 === (getComputedStyle(it).direction === "ltr") ? "below" : "above")) ||
    (!!y && hasWheelRoom(it, false, y > 0 ? "below" : "above"));
  const movable = [...lineage(hoveredElement())].filter(moves);
  const signal = AbortSignal.timeout(WHEEL_PATIENCE_MS);
  scrollEnd = new Promise((resolve) => {
    const end = () => resolve(null);
    // The event does not leave a shadow tree.
    for (const target of [window, ...movable]) target.addEventListener("scrollend", end, { capture: true, signal });
    addEventListener("wheel", (event) => setTimeout(() => event.defaultPrevented && end()), { capture: true, passive: true, signal });
    setTimeout(end, WHEEL_PATIENCE_MS);
  });
  // No script can measure or hear the box of an open list.
  return movable.length > 0 && !isInOpenList(hoveredElement());
}

const scrollEnded = () => scrollEnd;
