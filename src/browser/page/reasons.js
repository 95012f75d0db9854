// Why an element gets an index, although its markup does not say that it is a control.

/**
 * @typedef {{element: Element, style: CSSStyleDeclaration, uses: string, around: Surroundings}} Sighting
 * @typedef {{element: Element, controls: Control[], ownText: number, isLarge: boolean}} Content What is in an
 *   element. `ownText` counts the characters that belong to none of its controls.
 * @typedef {object} Reason
 * @property {string} name
 * @property {(seen: Sighting) => boolean} applies
 * @property {(content: Content) => boolean} fits Whether it is used as a whole, and is not a mere wrapper.
 * @property {boolean} [evenInButton] It also counts inside a button, a link or a label.
 * @property {string} [state] The word for it in the element's line.
 */

/** Besides the first, these are how pages mark elements for a listener on the whole document. */
const CLICK_ATTRIBUTES = "[onclick], [data-action], [data-toggle], [data-bs-toggle], [data-dismiss], [data-bs-dismiss]";
const BUTTON_USES = /click|press|double|menu/;

/** The first that applies decides. @type {Reason[]} */
const REASONS = [
  {
    name: "editor",
    applies: ({ element, around }) => around.editors.has(element),
    fits: () => true,
  },
  {
    name: "drag",
    applies: (seen) => seen.element.getAttribute("draggable") === "true" || hasOwnCursor(seen, /grab|move|resize/),
    fits: () => true,
    evenInButton: true,
    state: "draggable",
  },
  {
    name: "cursor",
    applies: (seen) => hasOwnCursor(seen, /pointer|zoom/) || pointsOnHover(seen.element),
    fits: (content) => showsMoreThanControls(content) && content.controls.filter((it) => it.isMember).length < 3,
  },
  {
    name: "field",
    applies: (seen) => BUTTON_USES.test(seen.uses) && hasOwnCursor(seen, /text/) && !!seen.element.querySelector("[contenteditable]"),
    fits: ({ controls }) => !controls.some(({ element }) => takesText(element)),
    state: "textbox",
  },
  {
    name: "drop",
    applies: ({ uses }) => uses.includes("drop"),
    fits: () => true,
    evenInButton: true,
    state: "droppable",
  },
  {
    name: "cell",
    applies: ({ element, uses, around }) => BUTTON_USES.test(around.heard + uses) && isGridCell(element),
    fits: (content) => showsMoreThanControls(content) || hasRoomBesideControls(content),
  },
  {
    name: "listener",
    applies: ({ element, uses }) => listensToButtons(element, uses) || element.matches(CLICK_ATTRIBUTES),
    fits: (content) => (content.controls.length ? isItem(content) : !content.isLarge || content.ownText < LONG_TEXT),
    evenInButton: true,
  },
  {
    name: "delegate",
    applies: ({ element, around }) => around.delegates.has(element),
    fits: showsMoreThanControls,
  },
  {
    name: "icon",
    applies: ({ element, around }) => BUTTON_USES.test(around.heard) && isToggleIcon(element),
    fits: ({ controls }) => !controls.length,
  },
  {
    name: "unavailable",
    applies: (seen) => BUTTON_USES.test(seen.around.heard) && likeSiblings(seen.element).length > 0 && hasDisabledLook(seen.element, seen.style),
    fits: ({ controls, ownText }) => !controls.length && ownText > 0,
  },
  {
    name: "hover",
    applies: ({ element, uses }) => ((uses.includes("hover") && !element.matches(CELLS)) || revealsOnHover(element)) && !isHeading(element),
    fits: (content) => (content.controls.length ? isItem(content) : !content.isLarge),
  },
  {
    name: "focus",
    applies: ({ element, around }) => Number(element.getAttribute("tabindex") ?? -1) >= 0 && (!isHeading(element) || BUTTON_USES.test(around.heard)),
    fits: ({ controls, isLarge }) => !controls.length && !isLarge,
  },
];

/** @param {Sighting} seen */
function reasonFor(seen) {
  if (seen.element === document.body || seen.element === document.documentElement) return undefined;
  const found = REASONS.find((reason) => (reason.evenInButton || !seen.around.inButton) && reason.applies(seen));
  return found && isColumnHandle(seen.element) ? undefined : found;
}

/** @type {(element: Element, inner: Piece[]) => Content} */
function contentSummary(element, inner) {
  const all = flatten(inner);
  const controls = all.filter((piece) => piece.kind === "control");
  const textLength = (/** @type {Piece[]} */ pieces) =>
    pieces.reduce((sum, piece) => sum + (piece.kind === "run" && !PICTURE_TEXT.test(piece.text) ? piece.text.trim().length : 0), 0);
  const ownText = textLength(all) - textLength(flatten(controls.flatMap((control) => control.inner)));
  return { element, controls, ownText, isLarge: areaOf(element.getBoundingClientRect()) > areaOf(viewportBox()) / 3 };
}

/** @type {(seen: Sighting, kinds: RegExp) => boolean} */
function hasOwnCursor({ element, style: { cursor } }, kinds) {
  const parent = kinds.test(cursor) ? parentOf(element) : undefined;
  return parent !== undefined && (!parent || getComputedStyle(parent).cursor !== cursor);
}

/** @param {Content} content */
function showsMoreThanControls({ controls, ownText }) {
  return !controls.length || ownText > 0;
}

/** As a day does, whose number is a link. @param {Content} content */
const hasRoomBesideControls = ({ element, controls }) =>
  controls.every(({ box }) => 4 * (box.bottom - box.top) <= element.getBoundingClientRect().height);

/** A card or a row with a few controls of its own, and not a list of such things. @param {Content} content */
const isItem = ({ element, controls, ownText, isLarge }) =>
  ownText > 0 && !isLarge && (controls.length < 4 || isRow(element)) && !controls.some((it) => it.isMember);

/** Its neighbours of the same kind, as a day has. @param {Element} element */
const likeSiblings = (element) =>
  [element.previousElementSibling ?? [], element.nextElementSibling ?? []].flat().filter((it) => !isMasked(it) && element.classList[0] && it.classList[0] === element.classList[0]);

/** A cell of a grid, or a day of a calendar that is a plain table. @param {Element} element */
const isGridCell = (element) =>
  /^(gridcell|columnheader)$/.test(roleOf(element)) ||
  (element.localName === "td" && element.parentElement?.childElementCount === 7 && [...element.parentElement.children].every((it) => /^\s*([1-3]?\d)?(\s|$)/.test(it.firstChild?.textContent ?? "")));

/** A listener that only keeps the browser's own menu away offers none. @type {(element: Element, uses: string) => boolean} */
const listensToButtons = (element, uses) =>
  /click|press|double/.test(uses) || (uses.includes("menu") && !/^\s*(return false|event\.preventDefault\(\));?\s*$/.test(element.getAttribute("oncontextmenu") ?? ""));

/** A cross, or an icon whose class says that it ticks or unfolds its row. @param {Element} element */
function isToggleIcon(element) {
  if (element.childElementCount > 1) return false;
  const isNamed = /checkbox|expander/.test(element.getAttribute("class") ?? "") && !element.closest("label, a");
  return (isNamed || !element.firstElementChild) && (isNamed ? /^\s*$/ : /^\s*[×✕✖⨯]\s*$/).test(element.textContent ?? "");
}

/**
 * The children for which a container's listener stands, as when a list handles the clicks of its items.
 * @param {Element} container
 * @param {boolean} mayGuess Whether it is enough that the children look alike.
 */
function delegatesOf(container, mayGuess) {
  const isTable = container.matches("table, tbody");
  const children = isTable ? [...container.querySelectorAll("tr:has(td)")] : childElementsOf(container);
  const keyed = (/** @type {Element} */ child) => child.getAttributeNames().some((name) => /^data-(?!v-)/.test(name));
  if (isTable || container.matches("ul, ol, menu")) {
    const cells = isTable ? [...container.querySelectorAll("td")] : [];
    const isBoard = cells.every((cell) => tidy(cell.textContent).length <= 2);
    return [isBoard ? cells : cells.filter(keyed), children].find((found) => found.length) ?? [];
  }
  const marked = children.filter(keyed);
  if (marked.length || !mayGuess) return marked;
  const headings = children.filter(isHeading);
  // An accordion.
  if (headings.length > 1 && children.some((child) => !isRendered(child) && !UNREAD_TAGS.has(child.localName))) return headings;
  const [first] = children;
  const alike = children.every((child) => child.localName === first.localName && child.classList[0] === first.classList[0]);
  return children.length > 1 && alike && (first.classList.length || children.length > 2) ? children : [];
}
