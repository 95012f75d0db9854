// Makes the elements on the page equal to fresh ones. Replacing them would lose the focus, the caret and what is scrolled.

/** Those that an element may have outside a `fixed` one. */
const HANDLERS = /** @type {const} */ (["onclick", "onchange", "oninput", "onkeydown"]);

/**
 * The element on the page is left alone while its key is the same, and replaced whole once that differs.
 * @param {string | number} key
 * @param {HTMLElement} node
 */
function fixed(key, node) {
  node.dataset.fixed = String(key);
  return node;
}

/**
 * @param {ChildNode} shown
 * @param {ChildNode} fresh It is used up.
 */
function morph(shown, fresh) {
  if (!(shown instanceof HTMLElement && fresh instanceof HTMLElement)) {
    if (!shown.isEqualNode(fresh)) shown.replaceWith(fresh);
  } else if (shown.tagName !== fresh.tagName || shown.dataset.fixed !== fresh.dataset.fixed) {
    shown.replaceWith(fresh);
  } else if (fresh.dataset.fixed === undefined) {
    morphElement(shown, fresh);
  }
}

/**
 * @param {HTMLElement} shown
 * @param {HTMLElement} fresh
 */
function morphElement(shown, fresh) {
  const value = isField(fresh) ? fresh.value : "";
  for (const name of shown.getAttributeNames()) if (!fresh.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  for (const name of HANDLERS) Object.assign(shown, { [name]: fresh[name] });

  const [before, after] = [[...shown.childNodes], [...fresh.childNodes]];
  after.forEach((child, place) => (before[place] ? morph(before[place], child) : shown.append(child)));
  before.slice(after.length).forEach((child) => child.remove());
  if (isField(shown) && shown.value !== value) shown.value = value;
}

/** @param {EventTarget | null} node */
function isField(node) {
  return node instanceof HTMLInputElement || node instanceof HTMLSelectElement;
}
