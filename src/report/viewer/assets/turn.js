// One turn of an attempt: what was seen, and what was said and done.

/** The value of the address's `text` that folds the text of pages away. */
const FOLDED = "folded";

/**
 * @param {Address} address
 * @param {Turn} turn
 */
function turnColumns(address, { number, pages, cards }) {
  const texts = pages.filter((page) => page.text && !page.is_final).map((page) => fixed(number, el("pre", "", page.text)));
  return [
    pages.length > 0 && fixed(number, el("div", "seen", pages.map(seenPage))),
    el("div", "said", cards.map((card) => fixed(number, eventCard(card))), texts.map((text) => pageText(address, text))),
  ];
}

/** @param {SeenPage} page */
function seenPage(page) {
  // The address is text, not a link: a page chose it.
  const title = page.is_final ? `At the end: ${page.title}` : page.title;
  const bar = el("figcaption", "", el("b", { dir: "auto" }, title), el("span", { class: "quiet", title: page.url }, page.url));
  const shot = page.image ? screenshot(page, page.image) : el("p", "absent quiet", "No screenshot was stored.");
  return el("figure", "window", (title || page.url) && bar, shot);
}

/**
 * @param {SeenPage} page
 * @param {string} source
 */
function screenshot({ area, marks }, source) {
  // With its size given, the layout stands still while the image loads.
  const image = el("img", { src: source, alt: "Screenshot of the page", width: area.width, height: area.height });
  const boxes = marks.map(({ x, y, width, height, label, ok }, place) => {
    const down = `top:${percent(y / area.height)};height:${percent(height / area.height)}`;
    const sides = [y < 0.05 * area.height && "under", x > 0.7 * area.width && "leftward", !ok && "failed"];
    return el(
      "span",
      { class: `mark ${sides.filter(Boolean).join(" ")}`, style: `${spanning(x / area.width, (x + width) / area.width)};${down}` },
      el("span", "", marks.length > 1 ? `${place + 1}. ${label}` : label),
    );
  });
  const link = el("a", { class: "shot", href: source, target: "_blank", title: "Open at full size" }, image, boxes);
  image.addEventListener("error", () => link.replaceWith(missingImage(source)));
  return link;
}

/** @param {string} source */
function missingImage(source) {
  return el("p", "absent quiet", "The screenshot ", pathOf(source), " is missing. ", withCode(HOW_TO_MOVE));
}

/**
 * @param {Address} address
 * @param {HTMLElement} text
 */
function pageText(address, text) {
  const open = address.text !== FOLDED;
  const onclick = (/** @type {Event} */ event) => {
    event.preventDefault();
    amend({ text: open ? FOLDED : null });
  };
  const title = el("summary", { onclick }, el("b", "", "the page, as the agent saw it"));
  return el("details", { class: "card page-text", open }, title, text);
}

/** @param {Card} card */
function eventCard({ kind, title, facts, fields, images }) {
  const outcome = kind === "failure" && el("span", "badge wrong", "failed");
  return el(
    "details",
    { class: `card ${kind}`, open: kind !== "input" },
    el("summary", "", el("b", "", title), outcome, factList(facts)),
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
