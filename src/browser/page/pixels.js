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

function watchLinks() {
  for (const type of /** @type {const} */ (["click", "auxclick"])) addEventListener(type, openLinkInTab, true);
}

/**
 * Full Chromium loads a link that is clicked with Control, Shift or the middle button before its tab can be given
 * the network policy and the clock. A tab that a script opens is held until then.
 * @param {MouseEvent} event
 */
function openLinkInTab(event) {
  if (!event.isTrusted || !(event.button === 1 || (event.button === 0 && (event.ctrlKey || event.shiftKey)))) return;
  const link = lineage(event.detail ? elementAt(event) : focusedElement()).find((it) => it instanceof HTMLAnchorElement);
  if (!link?.protocol.startsWith("http") || link.hasAttribute("download")) return;
  // The page has the first say, and any of its listeners may be the last to hear the click.
  const open = (/** @type {Event} */ heard) => {
    if (heard !== event || event.defaultPrevented || !(event.cancelBubble || event.currentTarget === window)) return;
    event.preventDefault();
    window.open(link.href, "_blank", link.relList.contains("noreferrer") ? "noreferrer" : "noopener");
  };
  for (const target of event.composedPath()) target.addEventListener(event.type, open, { once: true });
}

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
