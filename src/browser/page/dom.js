// These scripts run in an isolated world of each frame: they share the DOM with the page, but none of its
// JavaScript. They are joined into one scope, and `api.js` lists what Rust calls.
//
// This file reads the tree as it is rendered: through shadow roots and slots.

/** @type {Event | null} */
let lastReply = null;
/** @param {Event} event */
const keepReply = (event) => {
  lastReply = event;
  if (event instanceof InputEvent) adoptShadowRoot(event.getTargetRanges()[0]?.startContainer);
};

/**
 * Asks the script in the page's own world.
 * @param {string} question
 * @param {EventTarget} about
 * @returns {string}
 */
function ask(question, about = window) {
  lastReply = null;
  // Added each time, because `document.open()` removes it.
  addEventListener(`${SETTINGS.channel}reply`, keepReply);
  about.dispatchEvent(new Event(SETTINGS.channel + question, { composed: true }));
  return /** @type {CustomEvent | null} */ (lastReply)?.detail || "";
}

/** @type {WeakMap<Element, ShadowRoot>} */
const closedShadows = new WeakMap();

/** @param {Node | undefined} root */
function adoptShadowRoot(root) {
  if (root instanceof ShadowRoot) closedShadows.set(root.host, root);
}

/** What the element's listeners let a person do: any of click, double, press, hover, drop. @param {Element} element */
function listenedUses(element) {
  const uses = ask("uses", element);
  if (uses.includes("shadow") && !closedShadows.has(element)) ask("shadow", element);
  const root = shadowOf(element);
  if (root) knownShadows.add(root);
  return uses;
}

/** @param {Element} element */
const shadowOf = (element) => element.shadowRoot ?? closedShadows.get(element);

/** @type {(element: Element) => Node[]} */
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (assigned.length) return assigned;
  const children = [];
  for (let child = (shadowOf(element) ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** @type {(node: Node) => Element | null} */
function parentOf(node) {
  const parent = node.parentNode;
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  const slots = shadowOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The element, then all that it lies in. @param {Element | null} element */
function* lineage(element) {
  for (let step = element; step; step = parentOf(step)) yield step;
}

/** @type {(outer: Element, inner: Element | null) => boolean} */
const encloses = (outer, inner) => outer.contains(inner) || lineage(inner).some((step) => step === outer);

/** Every element from `root` down, shown or not. @type {(root: Element | null) => Element[]} */
function descendants(root) {
  const found = [];
  const stack = root ? [root] : [];
  for (let element = stack.pop(); element; element = stack.pop()) {
    found.push(element);
    for (const child of childrenOf(element).reverse()) if (child instanceof Element) stack.push(child);
  }
  return found;
}

function focusedElement() {
  let element = document.activeElement;
  for (let inner; element && (inner = shadowOf(element)?.activeElement); ) element = inner;
  return element;
}

/** Text on one line, without icon-font glyphs and zero-width marks. @param {string | null | undefined} text */
const tidy = (text) => (text ?? "").replace(/[\uE000-\uF8FF\u200B\u00AD\uFEFF]/g, "").replace(/\s+/g, " ").trim();

/** @type {(text: string, limit: number) => string} */
const shorten = (text, limit) => (text.length > limit ? `${text.slice(0, limit - 1)}…` : text);

/** @param {string} text */
const quote = (text) => JSON.stringify(text.toWellFormed());

/** @type {WeakMap<Element, number>} */
const ids = new WeakMap();
/** The elements that Rust may name. @type {Map<number, Element>} */
const offered = new Map();
let lastId = 0;

/** @param {Element} element */
function idOf(element) {
  if (!ids.has(element)) ids.set(element, ++lastId);
  return /** @type {number} */ (ids.get(element));
}

/** @param {Element} element */
function offer(element) {
  offered.set(idOf(element), element);
  return idOf(element);
}

/** Why an action cannot be done, in words for the model. */
class Refusal extends Error {}

/** @param {number} id */
function elementById(id) {
  const element = offered.get(id);
  if (element?.isConnected) return element;
  throw new Refusal("it is gone from the page. Use an index from the newest observation.");
}
