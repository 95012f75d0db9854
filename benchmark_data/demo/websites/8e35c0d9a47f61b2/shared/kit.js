// What every bundled site needs: safe markup, state in localStorage, slow forms, and the frame around a page.

/** HTML that is safe to insert. */
class Markup {
  /** @param {string} source */
  constructor(source) {
    this.source = source;
  }
}

/**
 * Builds markup in which every value stays text, unless it is markup itself.
 * @param {TemplateStringsArray} pieces
 * @param {...unknown} values
 */
function html(pieces, ...values) {
  /** @type {(value: unknown) => string} */
  const insert = (value) => {
    if (value instanceof Markup) return value.source;
    if (Array.isArray(value)) return value.map(insert).join("");
    return String(value).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
  };
  return new Markup(String.raw({ raw: pieces }, ...values.map(insert)));
}

/** @param {string} id */
function byId(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`the page has no #${id}`);
  return element;
}

/**
 * @param {string} id
 * @param {Markup | Markup[]} markup
 */
function show(id, markup) {
  byId(id).innerHTML = html`${markup}`.source;
}

/**
 * @param {string[]} headings
 * @param {unknown[][]} rows
 */
function table(headings, rows) {
  return html`<table>
    <thead><tr>${headings.map((heading) => html`<th>${heading}</th>`)}</tr></thead>
    <tbody>${rows.map((row) => html`<tr>${row.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody>
  </table>`;
}

/** @param {[string, unknown][]} pairs */
function facts(pairs) {
  const rows = pairs.map(([name, value]) => html`<tr><th scope="row">${name}</th><td>${value}</td></tr>`);
  return html`<table class="facts">${rows}</table>`;
}

/** @param {number} amount */
function dollars(amount) {
  return amount.toLocaleString("en-US", { style: "currency", currency: "USD" });
}

/**
 * @template T
 * @param {string} key
 * @param {T} initial
 * @returns {T}
 */
function recall(key, initial) {
  const saved = localStorage.getItem(key);
  return saved === null ? initial : JSON.parse(saved);
}

/**
 * @param {string} key
 * @param {unknown} value
 */
function remember(key, value) {
  localStorage.setItem(key, JSON.stringify(value));
}

/** @param {string} name */
function fromAddress(name) {
  return new URLSearchParams(location.search).get(name);
}

/**
 * Shows the item that the address names by `?id=`, or says that there is none.
 * @template {{id: string}} T
 * @param {T[]} items
 * @param {(item: T) => void} showItem
 */
function withRequested(items, showItem) {
  const item = items.find(({ id }) => id === fromAddress("id"));
  if (item) showItem(item);
  else show("main", html`<h1>Nothing here</h1><p><a href="index.html">Back to the start</a></p>`);
}

/**
 * Handles a form as slowly as a server would.
 * @param {string} id
 * @param {(fields: Record<string, string>) => void} handle
 */
function onSubmit(id, handle) {
  const form = /** @type {HTMLFormElement} */ (byId(id));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    const fields = [...new FormData(form, event.submitter)].map(([name, value]) => [name, String(value).trim()]);
    form.ariaBusy = "true";
    await Noise.delay();
    form.ariaBusy = null;
    handle(Object.fromEntries(fields));
  });
}

/**
 * Puts the header and footer around the page, and runs the script that its `data-page` names.
 * @param {{name: string, links: Record<string, string>, footer: string, pages: Record<string, () => void>}} site
 */
function startSite({ name, links, footer, pages }) {
  const page = document.body.dataset.page ?? "";
  const items = Object.entries(links).map(([label, file]) =>
    file === `${page}.html` ? html`<a href="${file}" aria-current="page">${label}</a>` : html`<a href="${file}">${label}</a>`,
  );
  const header = html`<header><span class="brand"><img src="logo.svg" alt="">${name}</span><nav>${items}</nav></header>`;
  byId("main").insertAdjacentHTML("beforebegin", header.source);
  byId("main").insertAdjacentHTML("afterend", html`<footer>${footer}</footer>`.source);
  pages[page]?.();
}
