// Has Chromium draw the list of a `<select>` in the page, where it shows in screenshots and takes clicks. The style for
// that holds only while the list is open, and keeps the control's box as it was.

/** What `appearance: base-select` would change of the control. */
const KEPT_STYLES = [
  "box-sizing", "width", "height", "margin", "padding-left", "padding-right", "border-top", "border-right", "border-bottom",
  "border-left", "border-radius", "background-color", "color", "font-family", "font-size", "font-style", "font-weight",
];
/** How a panel may be hidden once it loses `:hover` or `:focus-within`. A list in the page passes neither on to it. */
const PANEL_STYLES = [
  "display", "visibility", "opacity", "pointer-events", "top", "right", "bottom", "left", "transform", "height", "max-height",
];
/** In pixels. The two appearances set their text at slightly different heights, and the line around them follows it. */
const TEXT_SHIFTS = [0, -0.5, 0.5, -1, 1, -1.5, 1.5, -2, 2, -3, 3, -4, 4];
/** A page hears none of these from the browser's own pop-up. */
const LIST_KEY_EVENTS = ["blur", "focus", "focusin", "focusout", "keydown", "keypress", "keyup"];
const LIST_MOUSE_EVENTS = ["click", "dblclick", "wheel", ...["down", "up", "move", "over", "out"].flatMap((it) => [`mouse${it}`, `pointer${it}`])];

/**
 * @typedef {object} Dropdown
 * @property {HTMLSelectElement} select
 * @property {Document | ShadowRoot} root
 * @property {CSSStyleSheet} sheet A constructed one is allowed under any Content Security Policy.
 * @property {string} box The declarations for the control.
 * @property {string[]} around The declarations for each of its ancestors, the nearest first.
 * @property {boolean} isQuiet The events are of our making.
 * @property {AbortController} listening
 */

/** @type {Dropdown | null} */
let dropdown = null;

// Before any listener of the page's. Those for the mouse would cost every page time, so they come with a list.
for (const type of LIST_KEY_EVENTS) addEventListener(type, onListEvent, true);

/** @param {Element | null} element */
const isInOpenList = (element) => !!dropdown?.select.matches(":open") && element !== dropdown.select && encloses(dropdown.select, element);

/** @type {(dropdown: Dropdown, select: string) => void} */
function writeListRules({ sheet, box, around }, select) {
  const rules = `
    ${around.map((kept, depth) => `:has(> ${"* > ".repeat(depth)}${select}) { ${kept} }`).join("")}
    ${select} { appearance: base-select; ${box} }
    ${select}::picker-icon { display: none; }
    ${select}::picker(select) {
      appearance: base-select; color: black; background: white; border: 1px solid #767676; border-radius: 0; margin: 0;
      font-size: max(1em, 12px); text-align: start; text-indent: 0; pointer-events: auto; overscroll-behavior: contain;
      transition: none; animation: none;
    }
    ${select} option { min-height: 0; margin: 0; padding: 3px 8px; outline: none; transition: none; }
    ${select} optgroup option { padding-inline-start: 20px; }
    ${select} option::checkmark { display: none; }
    ${select} option:focus { color: white; background: #1967d2; }`;
  // What is important in a layer outranks all of the page's own sheets.
  sheet.replaceSync(`@layer { ${rules.replaceAll(";", " !important;")} }`);
}

/** Where the control, its block and all else in that block lie. @param {Element} select */
function layoutAround(select) {
  const block = lineage(parentOf(select)).find((it) => !/^(inline|contents)$/.test(getComputedStyle(it).display)) ?? select;
  const [before, after] = [new Range(), new Range()];
  if (block !== select && block.contains(select)) {
    for (const range of [before, after]) range.selectNodeContents(block);
    before.setEndBefore(select);
    after.setStartAfter(select);
  }
  return JSON.stringify([select, block, before, after].flatMap((it) => [...it.getClientRects()]));
}

/** As they are now, with no length resolved, so that to keep them changes nothing. @param {Element} select */
function stylesAround(select) {
  const around = [];
  for (let ancestor = select.parentElement; ancestor && ancestor !== document.body; ancestor = ancestor.parentElement) {
    const style = ancestor.computedStyleMap();
    around.push(PANEL_STYLES.map((name) => `${name}: ${style.get(name)};`).join(""));
  }
  return around;
}

/** Restyles a `<select>` whose own pop-up is open, which closes that. Says whether it did. @param {HTMLSelectElement} select */
function beginOpening(select) {
  const style = getComputedStyle(select);
  if (!CSS.supports("appearance", "base-select") || getComputedStyle(select, "::picker(select)").appearance === "base-select") return false;
  dropDropdown();
  const kept = KEPT_STYLES.map((name) => `${name}: ${style.getPropertyValue(name)};`).join("");
  const [top, bottom, layout] = [parseFloat(style.paddingTop), parseFloat(style.paddingBottom), layoutAround(select)];
  const display = style.display.startsWith("inline") ? "inline-flex" : "flex";
  const boxWith = (/** @type {number} */ shift) => `${kept} display: ${display}; align-items: center; line-height: normal;
    min-width: 0; min-height: 0; white-space: nowrap; overflow: clip; transition: none;
    padding-top: ${top + Math.max(0, 2 * shift)}px; padding-bottom: ${bottom + Math.max(0, -2 * shift)}px;`;

  const [root, sheet, listening] = [/** @type {Document | ShadowRoot} */ (select.getRootNode()), new CSSStyleSheet(), new AbortController()];
  const opening = (dropdown = { select, root, sheet, box: "", around: stylesAround(select), isQuiet: true, listening });
  for (const target of [window, root]) {
    for (const type of [...LIST_KEY_EVENTS, ...LIST_MOUSE_EVENTS]) {
      target.addEventListener(type, onListEvent, { capture: true, passive: true, signal: listening.signal });
    }
  }
  select.focus({ preventScroll: true });
  root.adoptedStyleSheets.push(sheet);
  const restyle = (/** @type {string} */ box) => {
    opening.box = box;
    writeListRules(opening, "select:is(:focus, :open)");
    return layoutAround(select);
  };
  restyle(boxWith(TEXT_SHIFTS.find((shift) => restyle(boxWith(shift)) === layout) ?? 0));
  return true;
}

/** Once a key has opened the list again. Says whether it has more options than show, or null if it is not open. */
function finishOpening() {
  if (!dropdown?.select.matches(":open")) return dropDropdown();
  const { select } = dropdown;
  // So the control is its old self at the instant that the list closes.
  writeListRules(dropdown, "select:open");
  dropdown.isQuiet = false;
  const options = [...select.options].filter((it) => it.checkVisibility());
  return [options[0], options.at(-1)].some((it) => it && !encloses(select, elementAt(pointIn(it.getBoundingClientRect()))));
}

/** @param {Event} event */
function onListEvent(event) {
  if (!dropdown) return;
  const { select, isQuiet } = dropdown;
  const isInside = (/** @type {unknown} */ it) => it instanceof Node && it !== select && select.contains(it);
  // Outside a shadow tree, the event's target is only the host.
  const place = event instanceof MouseEvent ? elementAt(event) : event instanceof KeyboardEvent ? focusedElement() : null;
  const isHandover = event instanceof FocusEvent && event.target === select && isInside(event.relatedTarget);
  if (isQuiet || isInside(event.target) || isInOpenList(place) || isHandover) return event.stopImmediatePropagation();
  // While the rules are there, they would shut the pop-up of any `<select>` that this input opens.
  const isOver = select.matches(":open")
    ? (event.type === "pointerdown" && place !== select) || (event.type === "blur" && event.target === window)
    : /^(pointer|key)down$/.test(event.type);
  if (isOver) dropDropdown();
}

function dropDropdown() {
  if (!dropdown) return null;
  const { select, root, sheet, listening } = dropdown;
  dropdown.isQuiet = true;
  // The page has never heard that the control lost the focus to its options.
  if (select.contains(focusedElement())) select.focus({ preventScroll: true });
  root.adoptedStyleSheets = root.adoptedStyleSheets.filter((it) => it !== sheet);
  select.getBoundingClientRect();
  listening.abort();
  return (dropdown = null);
}

/** As typing ahead does, but a space does not choose, and no real time counts. @param {string} text */
function highlightOption(text) {
  const wanted = tidy(text).toLowerCase();
  const choices = (dropdown && nativeChoices(dropdown.select))?.filter((it) => !it.disabled && it.element.checkVisibility()) ?? [];
  const labels = choices.map(({ label }) => label.toLowerCase());
  const at = [labels.indexOf(wanted), labels.findIndex((it) => it.startsWith(wanted))].find((it) => it >= 0);
  if (at === undefined) throw new Refusal(`No option of the open list begins with ${quote(shorten(text, 60))}. Click one, or press Escape.`);
  /** @type {HTMLElement} */ (choices[at].element).focus();
}
