// These scripts run in an isolated world of each frame: they share the DOM with the page, but none of its
// JavaScript. They are joined into one scope, and `api.js` lists what Rust calls.
//
// This file reads the tree as it is rendered: through shadow roots and slots.

/** @type {Event | null} */
let lastReply = null;
/** @param {Event} event */
const keepReply = (event) => {
  lastReply = event;
  if (event instanceof FocusEvent) adoptShadowRoot(event.relatedTarget);
};

/**
 * Asks the script in the page's own world.
 * @param {string} question
 * @param {EventTarget} about
 * @param {number} [detail]
 * @returns {string}
 */
function ask(question, about = window, detail) {
  lastReply = null;
  about.dispatchEvent(new CustomEvent(SETTINGS.channel + question, { composed: true, detail }));
  return /** @type {CustomEvent | null} */ (lastReply)?.detail || "";
}

/** The window may have lost the listeners of both worlds since the last call: see `hooks/channel.js`. */
function openChannel() {
  addEventListener(`${SETTINGS.channel}reply`, keepReply);
  performance.dispatchEvent(new Event(`${SETTINGS.channel}wake`));
}

/** @type {WeakMap<Element, ShadowRoot>} */
const closedShadows = new WeakMap();

/** @param {EventTarget | null} root */
function adoptShadowRoot(root) {
  if (!(root instanceof ShadowRoot)) return;
  closedShadows.set(root.host, root);
  dispatchEvent(new FocusEvent(`${SETTINGS.channel}root`, { relatedTarget: root }));
}

/** What the element's listeners let a person do: the words of `USES` in `hooks/listeners.js`. @param {Element} element */
function listenedUses(element) {
  const uses = ask("uses", element);
  if (uses.includes("shadow") && !closedShadows.has(element)) ask("shadow", element);
  const root = shadowOf(element);
  if (root) knownShadows.add(root);
  return uses;
}

/** The same for the element and all that its events pass through, up to the document. @param {Element | null} element */
const usesAlong = (element) => [...lineage(element)].map(listenedUses).join("") + ask("uses", document);

/** @param {Element} element */
const shadowOf = (element) => element.shadowRoot ?? closedShadows.get(element);

/** Whether each form is masked. @type {Map<Node, boolean>} */
const maskedForms = new Map();
/** Members of an element that these scripts never read, and that fields are often named after. */
const UNREAD_MEMBERS = new Set(["id", "role", "prefix", "slot", "part", "remove", "before", "after"]);

/**
 * A form's fields take the place of its members, as `<input name="children">` does. Such a form is left out of
 * the tree, and its children stand in its place.
 * @param {Node} node
 */
function isMasked(node) {
  if (!(node instanceof HTMLFormElement)) return false;
  if (!maskedForms.has(node)) {
    const names = [...Reflect.get(HTMLFormElement.prototype, "elements", node)].flatMap((it) => [it.id, it.getAttribute("name") ?? ""]);
    maskedForms.set(node, names.some((name) => name in Element.prototype && !UNREAD_MEMBERS.has(name)));
  }
  return !!maskedForms.get(node);
}

/** @type {(parent: Node, children?: Node[]) => Node[]} */
function unmaskedChildren(parent, children = []) {
  for (let child = Reflect.get(Node.prototype, "firstChild", parent); child; ) {
    const isLeftOut = isMasked(child);
    if (isLeftOut) unmaskedChildren(child, children);
    else children.push(child);
    child = isLeftOut ? Reflect.get(Node.prototype, "nextSibling", child) : child.nextSibling;
  }
  return children;
}

/** @type {(element: Element) => Node[]} */
function childrenOf(element) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  if (!assigned.length) return unmaskedChildren(shadowOf(element) ?? element);
  return assigned.flatMap((node) => (isMasked(node) ? unmaskedChildren(node) : node));
}

/** @param {Element} element */
const childElementsOf = (element) => childrenOf(element).filter((it) => it instanceof Element);

/** @type {(node: Node) => Element | null} */
function parentOf(node) {
  const parent = Reflect.get(Node.prototype, "parentNode", node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  if (isMasked(parent)) return parentOf(parent);
  const slots = shadowOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The node itself if it is an element of the tree, else the one that it lies in. @type {(node: Node) => Element | null} */
const elementOf = (node) => (node instanceof Element && !isMasked(node) ? node : parentOf(node));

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

/** Icon-font glyphs, control characters, and marks of no width. @param {string} text */
const legible = (text) => text.replace(/[\p{Co}\u00AD\u200B\u200E\u200F\u202A-\u202E\u2060-\u2069\uFEFF]|(?!\s)\p{Cc}/gu, "");

/** Text on one line. @param {string | null | undefined} text */
const tidy = (text) => (text ? legible(text).replace(/\s+/g, " ").trim() : "");

/** @param {string} text */
const hasWords = (text) => /[\p{L}\p{N}]/u.test(text);

/** @type {(text: string, part: string) => boolean} */
const repeats = (text, part) => text.toLowerCase().includes(part.toLowerCase());

/** @type {(text: string, limit: number) => string} */
const shorten = (text, limit) => (text.length > limit ? `${text.slice(0, limit - 1)}…` : text);

/** @param {string} text */
const quote = (text) => JSON.stringify(text.toWellFormed());

/** Why an action cannot be done, in words for the model. */
class Refusal extends Error {}
