// The numbers by which Rust names elements.

/** @type {WeakMap<Element, number>} */
const ids = new WeakMap();
/** The elements that Rust may name. @type {Map<number, Element>} */
const offered = new Map();
/** Where each offered element, and each of its ancestors, lay when it was observed. @type {WeakMap<Element, Element>} */
const observedParents = new WeakMap();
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

/** @param {Element} element */
const isOffered = (element) => offered.has(ids.get(element) ?? 0);

/** The numbers of the element's ancestors, outermost first. @type {(element: Element) => number[]} */
function pathOf(element) {
  const parent = parentOf(element);
  if (!parent) return [];
  observedParents.set(element, parent);
  const path = pathOf(parent);
  path.push(idOf(parent));
  return path;
}

/** Attributes that tell what an element is for, as opposed to the state that it is in. */
const KEY_ATTRIBUTE = /^(id|name|type|href|onclick|aria-label|placeholder|data-.*(id|key|index|action))$/;

/**
 * @param {Node | undefined} node
 * @param {Element} old
 * @returns {node is Element}
 */
function isTwin(node, old) {
  return node instanceof Element && !observedParents.has(node) && readsAlike(node, old);
}

/** @type {(node: Element, old: Element) => boolean} */
function readsAlike(node, old) {
  const keys = old.getAttributeNames().filter((name) => KEY_ATTRIBUTE.test(name));
  const hasSameKeys = keys.every((name) => node.getAttribute(name) === old.getAttribute(name));
  return node.localName === old.localName && hasSameKeys && node.textContent === old.textContent;
}

/** @type {(nodes: Node[], old: Element) => Element | undefined} */
function soleTwin(nodes, old) {
  const twins = nodes.filter((node) => isTwin(node, old));
  return twins.length === 1 ? twins[0] : undefined;
}

/**
 * The element, or its twin if the page has drawn it anew, as many do at each change. A wrong guess would click
 * another row's button, so all that was drawn anew around it must read the same too.
 * @type {(element: Element) => Element | undefined}
 */
function presentFormOf(element) {
  if (element.isConnected) return element;
  const oldParent = observedParents.get(element);
  const parent = oldParent && presentFormOf(oldParent);
  if (!parent) {
    const isNamedField = isField(element) && element.getAttributeNames().some((name) => name !== "type" && KEY_ATTRIBUTE.test(name));
    return isNamedField ? soleTwin(descendants(document.documentElement), element) : undefined;
  }
  const inPlace = childrenOf(parent)[childrenOf(oldParent).indexOf(element)];
  return isTwin(inPlace, element) ? inPlace : soleTwin(childrenOf(parent), element);
}

/** @param {number} id */
function elementById(id) {
  const element = elementIfPresent(id);
  if (!element) throw new Refusal("it is gone: the page has removed or redrawn it. Use an index from the next observation.");
  return element;
}

/** @param {number} id */
function elementIfPresent(id) {
  const observed = offered.get(id);
  return observed && (presentFormOf(observed) ?? (id === lastAimed.id ? successorOf(observed) : undefined));
}

/** What the pointer last went to, since the latest observation. */
const lastAimed = { id: 0 };

/**
 * A pager's button is drawn anew among other text at each click. To click it again is safe only if no other
 * element read like it, or does now.
 * @type {(element: Element) => Element | undefined}
 */
function successorOf(element) {
  const wasUnique = [...offered.values()].every((other) => other === element || !readsAlike(other, element));
  return wasUnique ? soleTwin(descendants(document.documentElement), element) : undefined;
}
