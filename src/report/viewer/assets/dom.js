// Elements are made only by `el` and `svgEl`, which take strings as text and never as HTML.

/** @typedef {Node | string | null | undefined | false} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | ((event: any) => void)>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Attributes} attributes Or just the class. A function is a handler, such as `onclick`.
 * @param {...(Child | Child[])} children
 */
function el(tag, attributes, ...children) {
  const node = document.createElement(tag);
  const named = typeof attributes === "string" ? { class: attributes || null } : attributes;
  for (const [name, value] of Object.entries(named)) {
    if (typeof value === "function") Object.assign(node, { [name]: value });
    else if (value != null && value !== false) node.setAttribute(name, String(value));
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string>} attributes
 * @param {...SVGElement} children
 */
function svgEl(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/**
 * @param {string | Attributes} attributes
 * @param {() => void} action
 * @param {...Child} label
 */
function button(attributes, action, ...label) {
  return Object.assign(el("button", attributes, label), { onclick: action });
}

/**
 * @param {string} label
 * @param {string[][]} options Pairs of value and text.
 * @param {string} chosen
 * @param {(value: string) => void} action
 */
function select(label, options, chosen, action) {
  const items = options.map(([value, text]) => el("option", { value, selected: value === chosen }, text));
  return el("select", { "aria-label": label, onchange: (event) => action(event.target.value) }, items);
}

/**
 * Notes are written for a terminal too, with commands between backticks.
 * @param {string} text
 */
function withCode(text) {
  return text.split(/`([^`]+)`/).map((part, place) => (place % 2 ? el("code", "", part) : part));
}

/** @param {...(Child | Child[])} children */
function notice(...children) {
  return el("p", { class: "warnings", role: "alert" }, ...children);
}

/** @param {number} share */
function percent(share) {
  return `${(100 * share).toFixed(3)}%`;
}

/**
 * The style that lays an element along its track.
 * @param {number} from
 * @param {number} to
 */
function spanning(from, to) {
  return `left:${percent(from)};width:${percent(to - from)}`;
}
