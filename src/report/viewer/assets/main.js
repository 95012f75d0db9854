// Draws the page from the address and the reader's marks, whenever either changes, and hands it the keys.

/**
 * @typedef {object} View
 * @property {string} title
 * @property {Child[]} nodes
 * @property {string} [subject] With another subject, the same view is another page, which starts at its top.
 * @property {string | null} [complaint] About the address.
 * @property {Promise<unknown>} [awaited] Until it settles, the view has its keys but only some of its nodes.
 * @property {Record<string, () => void>} [keys]
 * @property {() => void} [onArrival]
 * @property {() => void} [onDrawn]
 */

/** @type {Record<string, (address: Address) => View>} */
const VIEWS = { overview: overviewView, tasks: tasksView, attempt: attemptView, marks: marksView };

/**
 * What the last `draw` made of the address.
 * @type {{ hash: string, page: string, view: View } | undefined}
 */
let current;

/** @param {boolean} [isUrgent] Shows a page that is still loading. Otherwise the last one stays, so that nothing flickers. */
function draw(isUrgent = false) {
  const { address, complaints } = readAddress();
  const name = address.view ?? "overview";
  const view = VIEWS[name](address);
  const page = `${name} ${view.subject ?? ""}`;
  current = { hash: location.hash, page, view };

  document.documentElement.style.colorScheme = address.theme ?? "";
  document.title = `${view.title} · webforge report`;
  const [top, shown] = document.querySelectorAll("body > header, main");
  morph(top, topBar(address, name));
  const isSamePage = shown.getAttribute("data-page") === page;
  view.awaited?.then(() => current?.view === view && draw());
  if (view.awaited && !isSamePage && !isUrgent) {
    // Its controls are those of another address.
    shown.setAttribute("inert", "");
    return;
  }

  const notices = [...complaints, view.complaint].map((text) => text && notice(text));
  const main = el("main", { "data-view": name, "data-page": page }, el("div", "notices", notices), view.nodes);
  if (isSamePage) {
    morph(shown, main);
  } else {
    shown.replaceWith(main);
    scrollTo(0, 0);
    view.onArrival?.();
  }
  view.onDrawn?.();
}

/**
 * Acts once the present page has loaded, unless the reader has left it by then.
 * @param {() => void} action
 */
function whenLoaded(action) {
  const { page, view } = current ?? {};
  if (!view?.awaited) return action();
  view.awaited.then(() => {
    if (current?.page !== page) return;
    draw();
    action();
  });
}

/** @param {string} selector */
function focusOn(selector) {
  const node = document.querySelector(selector);
  if (node instanceof HTMLElement) node.focus();
  return node;
}

/**
 * @param {Address} address
 * @param {string} shown The name of the view.
 */
function topBar(address, shown) {
  const to = (/** @type {string} */ view) => href({ ...preferences(address), view });
  const tab = (/** @type {string} */ view, /** @type {string} */ text) =>
    el("a", { href: to(view), "aria-current": view === (shown === "attempt" ? "tasks" : shown) }, text);
  const marks = markedRows().length;
  const switchTheme = () => {
    const isDark = address.theme ? address.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    amend({ theme: isDark ? "light" : "dark" });
  };
  const hint = "Switch between light and dark";
  return el(
    "header",
    "top",
    el("a", { class: "brand", href: to("overview") }, "webforge ", el("span", "", "report")),
    el("nav", { "aria-label": "Views" }, tab("overview", "Overview"), tab("tasks", "Tasks"), tab("marks", marks ? `Marks (${marks})` : "Marks")),
    button({ id: "theme", title: hint, "aria-label": hint }, switchTheme),
  );
}

/** A link changes the address at once, but its event comes later, and a key may come in between. */
function catchUp() {
  if (current?.hash !== location.hash) draw();
}

/** @param {KeyboardEvent} event */
function handleKey(event) {
  if (isField(event.target) || event.altKey || event.ctrlKey || event.metaKey) return;
  catchUp();
  // By Shift alone, or Caps Lock would mark the other side.
  const letter = event.shiftKey ? event.key.toUpperCase() : event.key.toLowerCase();
  const action = current?.view.keys?.[event.key.length === 1 ? letter : event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function drawWithStoredMarks() {
  readMarks();
  draw();
}

// A view says where to scroll to. The browser would go to where the reader was, before that is drawn.
history.scrollRestoration = "manual";
addEventListener("hashchange", catchUp);
addEventListener("keydown", handleKey);
addEventListener("storage", drawWithStoredMarks);
drawWithStoredMarks();
