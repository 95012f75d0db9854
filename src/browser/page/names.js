// What an element is called, and what tells it from others that read alike.

const LONGEST_HINT = 100;
const LONGEST_CONTEXT = 40;
/** In pixels. Words in a taller box, such as a toolbar, may be about something else. */
const TALLEST_CHIP = 30;
/**
 * A data attribute is told only if its name or its value says what the control does, or where it is. Any other may
 * hold what the page hides, such as the face of a card.
 */
const TOLD_DATA_NAME = /-(act(ion)?|cmd|command|op|role|handler|control|toggle|target|dropdown|menu|nav|dir(ection)?|step|slide|sort|view|tab|page|field|col(umn)?|row|x|y|size|colou?r|icon|label|title|tip|tooltip|date|day|time|ref|test-?id|test|qa|cy)$/;
const TOLD_DATA_VALUE = /^(\d{4}-\d\d-\d\d|(prev(ious)?|next|back|forward|first|last|up|down|left|add|remove|delete|edit|open|close|plus|minus|inc|dec|(in|de)crease|zoom|play|pause|undo|redo|copy|save)\b)/i;
const UNREAD_TAGS = new Set(["script", "style", "noscript", "template", "select", "textarea", "datalist", "head"]);

/** The text in an element. `evenHidden` is for a label that is only there to be referred to. @type {(element: Element, evenHidden?: boolean) => string} */
function textIn(element, evenHidden = false) {
  const parts = childrenOf(element).map((child) => {
    if (child instanceof Text) return child.data;
    if (!(child instanceof Element) || UNREAD_TAGS.has(child.localName)) return " ";
    const { display, visibility } = getComputedStyle(child);
    if (!evenHidden && (display === "none" || visibility !== "visible")) return "";
    const text = child.getAttribute("aria-label") ?? child.getAttribute("alt") ?? textIn(child, evenHidden);
    return display === "inline" && child.localName !== "br" ? text : ` ${text} `;
  });
  return parts.join("");
}

/** The elements that an attribute names by id. @type {(element: Element, attribute: string) => Element[]} */
function referredBy(element, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return (element.getAttribute(attribute)?.split(/\s+/) ?? []).flatMap((id) => root.getElementById(id) ?? []);
}

/** The name that the author gave it, apart from its content. @param {Element} element */
function givenName(element) {
  const join = (/** @type {Element[]} */ sources) => tidy(sources.map((it) => textIn(it, !isRendered(it))).join(" "));
  return (
    join(referredBy(element, "aria-labelledby")) ||
    tidy(element.getAttribute("aria-label")) ||
    (isField(element) ? join(labelsOf(element)) : "")
  );
}

/** All the words of a link or button, if some are there for screen readers only. @param {Element} element */
function spokenName(element) {
  if (!element.firstElementChild || !element.matches("a, button")) return "";
  const isSpokenOnly = (/** @type {Element} */ it) =>
    getComputedStyle(it).position === "absolute" && !!it.textContent && isRendered(it) && !visibleBoxes(it, EVERYWHERE).length;
  return [...element.children].some(isSpokenOnly) ? tidy(textIn(element)) : "";
}

/** A name for an element that shows no text. @param {Element} element */
function fallbackName(element) {
  if (element instanceof HTMLInputElement && /^(submit|reset|button)$/.test(element.type)) {
    return tidy(element.value) || ({ submit: "Submit", reset: "Reset" }[element.type] ?? element.type);
  }
  const attributes = ["alt", "placeholder", "aria-placeholder", "data-placeholder", "title", "data-tooltip"];
  const named = attributes.map((name) => tidy(element.getAttribute(name))).find(Boolean);
  if (named || isField(element)) return named ?? "";
  return shorten(tidy(textIn(element)), 100) || tidy(element.querySelector("[title]")?.getAttribute("title"));
}

/** @typedef {{element: Element, field?: Element, shown: string, isContainer: boolean}} Unnamed `shown` is the text in it. */

/** The first that gives anything is the label. @type {((it: Unnamed) => string)[]} */
const LABEL_SOURCES = [
  ({ element, field, shown }) => withShown(givenName(element) || spokenName(element) || (field ? givenName(field) : ""), shown),
  ({ shown }) => shown,
  ({ element, isContainer }) => (isContainer ? tidy(element.getAttribute("title") ?? element.getAttribute("data-placeholder")) : ""),
  ({ element, isContainer }) => (isContainer ? "" : fallbackName(element)),
];

/** @param {Unnamed} unnamed */
function labelOf(unnamed) {
  const label = LABEL_SOURCES.values().map((source) => source(unnamed)).find(Boolean) ?? "";
  const title = /\p{L}/u.test(label) || isField(unnamed.element) || unnamed.isContainer ? "" : titleOf(unnamed.element);
  return repeats(label, title) ? label : `${label} ${title}`.trim();
}

/** What shows is kept beside the name where it says more, such as a price or the chosen option. @type {(name: string, shown: string) => string} */
function withShown(name, shown) {
  if (!name || !hasWords(shown) || repeats(name, shown)) return name;
  return shown.includes(name) ? shown : `${name}: ${shown}`;
}

/** The tooltip that resting the pointer on it would show. @param {Element} element */
function titleOf(element) {
  const inner = element.querySelectorAll("[title]");
  const isAllOfIt = (/** @type {Element} */ it) => isRendered(it) && !isDeclaredControl(it) && tidy(it.textContent) === tidy(element.textContent);
  const holder = element.hasAttribute("title") ? element : inner.length === 1 && isAllOfIt(inner[0]) ? inner[0] : null;
  return tidy(holder?.getAttribute("title"));
}

/** @type {(name: string, value: string) => string} */
const asHint = (name, value) => `${name}=${quote(shorten(tidy(value), LONGEST_HINT))}`;

/** Its data attributes that say what it is for, those with words first. @param {Element} element */
function dataOf(element) {
  const tells = (/** @type {Attr} */ { name, value }) =>
    name.startsWith("data-") && (TOLD_DATA_NAME.test(name) || TOLD_DATA_VALUE.test(value)) && /^[^[{]{1,40}$/.test(value) && !(name.endsWith("id") && /\d/.test(value));
  const { worded = [], bare = [] } = Object.groupBy([...element.attributes].filter(tells), ({ value }) => (/\p{L}/u.test(value) ? "worded" : "bare"));
  return [...worded, ...bare];
}

/** What the markup calls an element that has no name, such as a bare icon. @param {Element} element */
function markupHint(element, showsGlyph = false) {
  const icon = element.querySelector("img[src], use, [class]");
  const source = (element.matches("img") ? element : icon)?.getAttribute("src") ?? icon?.getAttribute("href");
  const [data] = dataOf(element);
  const hints = {
    name: element.getAttribute("name"),
    ...(data && { [data.name]: data.value }),
    id: element.getAttribute("id")?.replace(/.*\d{3}.*/, ""),
    icon: source?.startsWith("data:") ? "" : source?.split(/[/#]/).pop(),
    class: isField(element) ? "" : [...new Set([...(icon?.classList ?? []), ...element.classList])].slice(0, showsGlyph ? 1 : undefined).join(" "),
  };
  const given = Object.entries(hints).filter(([, value], at, all) => tidy(value) && all.findIndex((it) => it[1] === value) === at);
  return given.slice(0, isField(element) || showsGlyph ? 1 : 2).map(([name, value]) => asHint(name, value ?? ""));
}

/** The few words around an element that has none, such as the chip that a cross removes. @param {Element} element */
function contextOf(element) {
  const holder = lineage(parentOf(element)).take(4).find((it) => hasWords(it.textContent ?? ""));
  const isItem = holder && (holder.matches("li, [role=treeitem]") || holder.closest(CELLS) || holder.getBoundingClientRect().height <= TALLEST_CHIP);
  const text = isItem && (holder.textContent?.length ?? 0) <= 10 * LONGEST_CONTEXT ? tidy(/** @type {HTMLElement} */ (holder).innerText) : "";
  return text.length <= LONGEST_CONTEXT ? tidy(text.replace(tidy(element.textContent), "")) : "";
}

/** What a person learns from its picture, its place or its tooltip, and the label does not say. @type {(unnamed: Unnamed, label: string) => string[]} */
function hintsFor({ element, shown, isContainer }, label) {
  if (hasWords(label)) {
    // An icon font draws a name such as "person_add" as one picture.
    const title = (hasWords(shown) && !/^[a-z_]+$/.test(shown)) || isField(element) || isContainer ? "" : titleOf(element);
    return repeats(label, title) ? [] : [asHint("title", title)];
  }
  if (isContainer && !isEditingHost(element)) return markupHint(element).filter((hint) => hint.startsWith("id="));
  if (element.matches("a, area") && shortHref(element)) return [];
  // One that says what it does needs no words from its wrapper, which may be about a neighbour.
  const context = element.hasAttribute("data-action") ? "" : contextOf(element);
  return [...markupHint(element, !!label), ...(context ? [asHint("in", context)] : [])];
}

/** For each of the controls that read alike, the title, data attribute or place in which they differ most. @param {Element[]} twins */
function differences(twins) {
  const marks = twins.map((twin) => new Map([
    ["title", titleOf(twin)],
    ["in", hasWords(twin.textContent ?? "") || isField(twin) ? "" : contextOf(twin)],
    ...dataOf(twin).map(({ name, value }) => /** @type {const} */ ([name, value])),
  ]));
  const kinds = (/** @type {string} */ name) => new Set(marks.map((mark) => mark.get(name) ?? "")).size;
  const name = [...new Set(marks.flatMap((mark) => [...mark.keys()]))].reduce((best, next) => (kinds(next) > kinds(best) ? next : best));
  return marks.map((mark) => (kinds(name) > 1 && mark.get(name) ? asHint(name, mark.get(name) ?? "") : ""));
}

/** An element in a few words, for a message. @param {Element} element */
function describe(element) {
  const name = givenName(element) || fallbackName(element);
  const hint = name ? "" : markupHint(element).map((it) => ` ${it}`).join("");
  return `<${element.localName}${hint}>${name && ` ${quote(shorten(name, 60))}`}`;
}
