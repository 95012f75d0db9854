// One turn of an attempt: what was seen, and what was said and done.

/** Whether the text of pages is unfolded. It stays as the reader left it from turn to turn. */
let showsPageText = true;

/** @param {Turn} turn */
function turnColumns(turn) {
  return [
    turn.pages.length > 0 && el("div", "seen", turn.pages.map(seenPage)),
    el("div", "said", turn.cards.map(eventCard), turn.pages.map(pageText)),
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
  image.addEventListener("error", () => {
    link.replaceWith(el("p", "absent quiet", "The screenshot is not where it was. To move a report, use --bundle."));
  });
  return link;
}

/** @param {SeenPage} page */
function pageText(page) {
  const title = el("summary", "", el("b", "", "the page, as the agent saw it"));
  const node = el("details", { class: "card page-text", open: showsPageText }, title, el("pre", "", page.text));
  node.addEventListener("toggle", () => (showsPageText = node.open));
  return page.text && !page.is_final ? node : null;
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
      el("img", { src: url, alt: caption || "An image that the model was shown", loading: "lazy" }),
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
