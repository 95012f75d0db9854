// One turn of an attempt: what was seen, and what was said and done.

/** The value of the address's `text` that folds the text of pages away. */
const FOLDED = "folded";

/**
 * @param {Address} address
 * @param {Turn} turn
 */
function turnColumns(address, { number, pages, cards }) {
  const isNumbered = cards.filter((card) => card.mark).length > 1;
  const texts = pages.filter((page) => page.text && !page.is_final).map((page) => pageText(address, number, page));
  return [
    pages.length > 0 && fixed(number, el("div", "seen", pages.map((page) => seenPage(page, isNumbered)))),
    el("div", "said", cards.map((card) => fixed(number, eventCard(card, isNumbered))), texts),
  ];
}

/**
 * @param {SeenPage} page
 * @param {boolean} isNumbered
 */
function seenPage(page, isNumbered) {
  const when = page.is_final ? "At the end: " : page.after_cards === null ? "" : "Later in the turn: ";
  const title = when + page.title;
  // The address is text, not a link: a page chose it.
  const bar = el("figcaption", "", el("b", { dir: "auto" }, title), el("span", { class: "quiet", title: page.url }, page.url));
  const shot = page.image ? screenshot(page, page.image, isNumbered) : el("p", "absent quiet", "No screenshot was stored.");
  return el("figure", "window", (title || page.url) && bar, shot);
}

/**
 * @param {SeenPage} page
 * @param {string} source
 * @param {boolean} isNumbered
 */
function screenshot(page, source, isNumbered) {
  const { width, height } = page.area;
  // With its size given, the layout stands still while the image loads.
  const image = el("img", { src: source, alt: "Screenshot of the page", width, height });
  const link = el("a", { class: "shot", href: source, target: "_blank", title: "Open at full size" }, image, overlay(page, isNumbered));
  image.addEventListener("error", () => link.replaceWith(missingImage(source)));
  return link;
}

/** @param {string} source */
function missingImage(source) {
  return el("p", "absent quiet", "The screenshot ", pathOf(source), " is missing. ", withCode(HOW_TO_MOVE));
}

/**
 * @param {Address} address
 * @param {number} turn
 * @param {SeenPage} page
 */
function pageText(address, turn, page) {
  const open = address.text !== FOLDED;
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    amend({ text: open ? FOLDED : null });
  };
  const what = page.is_picture_only ? "the page's text, which the agent never saw" : "the page, as the agent saw it";
  const title = el("summary", { onclick }, el("b", "", what));
  return el("details", { class: "card page-text", open }, title, fixed(turn, el("pre", "", page.text)));
}

/**
 * @param {Card} card
 * @param {boolean} isNumbered
 */
function eventCard({ kind, title, facts, fields, images, mark }, isNumbered) {
  const number = isNumbered && mark !== null && el("span", { class: "mark-number", title: "Its number on the screenshot" }, `${mark}`);
  const outcome = kind === "failure" && el("span", "badge wrong", "failed");
  return el(
    "details",
    { class: `card ${kind}`, open: kind !== "input" },
    el("summary", "", el("b", "", title), number, outcome, factList(facts)),
    fields.map(cardField),
    images.flatMap(({ caption, url }) => [
      caption && el("div", "field", el("h4", "", caption)),
      el("img", {
        src: url,
        alt: caption || "An image that the model was shown",
        loading: "lazy",
        onerror: (event) => event.target.replaceWith(missingImage(url)),
      }),
    ]),
  );
}

/** @param {Card["fields"][number]} field */
function cardField({ label, text, form }) {
  const body = el(form === "prose" ? "p" : "pre", { dir: "auto" }, text);
  if (form !== "call") return el("div", "field", label && el("h4", "", label), body);
  return el("details", "call", el("summary", "", el("b", "", label), el("code", "", text)), body);
}

/** @param {string[]} facts */
function factList(facts) {
  return el("span", "facts quiet", facts.flatMap((fact, place) => [place > 0 && " · ", el("span", "", fact)]));
}
