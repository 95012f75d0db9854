// Text that has come and gone since the latest observation, and that the model would otherwise never see.

/** An element with more in it than this is a page's content, not a notice. */
const LARGEST_NOTICE = 60;
/** Such as "Loading…", which says nothing once it is over. */
const PROGRESS_NOTICE = /^\p{L}+ing( \p{L}+)?(…|\.\.\.)$/u;
/** What these show comes and goes with the agent's own use of them. */
const NO_NOTICES = "[role=listbox], [role=option], [role=menu], [role=grid], [role=row], [role=tree], [role=tooltip], [role=textbox], [contenteditable]";

/** Text that has shown, and where. `isEarlier` if it outlasted its action. @type {Map<string, {element: Element, box: Box, isEarlier?: boolean}>} */
const appeared = new Map();

function forgetPassingText() {
  changed.clear();
  appeared.clear();
}

/** The elements' text that shows in `area`. @type {(element: Element, area: Box, onlyNew: boolean) => string[]} */
function showingTexts(element, area, onlyNew) {
  if (UNREAD_TAGS.has(element.localName)) return [];
  const isShown = isRendered(element) && showsOwnText(element);
  const wasObserved = (/** @type {string} */ text) => observedText.get(element)?.some((old) => shapeOf(old) === shapeOf(text));
  return childrenOf(element).flatMap((child) => {
    if (child instanceof Element) return [" ", ...showingTexts(child, area, onlyNew), " "];
    if (!isShown || !(child instanceof Text) || (onlyNew && wasObserved(child.data))) return [];
    return textBoxes(child, intersect(contentClipOf(element), area)).length ? child.data : [];
  });
}

/** @type {(element: Element, area: Box, onlyNew: boolean) => string} */
const showingText = (element, area, onlyNew) => tidy(showingTexts(element, area, onlyNew).join(""));

/** Digits aside, so that the ticks of a clock or a counter are one text. @param {string} text */
const shapeOf = (text) => text.replace(/[\d\s]+/g, "");

/** The elements that have changed, and are small enough to be a notice. */
const changedSpots = () => [...changed].filter((it) => it.isConnected && it.getElementsByTagName("*").length <= LARGEST_NOTICE);

/** As "1 job chosen" and "2 jobs chosen" are. @type {(earlier: string, later: string) => boolean} */
function isRewording(earlier, later) {
  const words = earlier.match(/\p{L}+/gu) ?? [];
  return 2 * words.filter((word) => repeats(later, word.replace(/s$/, ""))).length > words.length;
}

/** The text that has appeared since the latest observation, as what still shows and what is gone. */
function passingText() {
  for (const element of changedSpots()) {
    if (element.closest(NO_NOTICES) || element.querySelector(NO_NOTICES)) continue;
    const text = showingText(element, viewportBox(), true);
    if (!/\p{L}|\d{4}/u.test(text) || PROGRESS_NOTICE.test(text) || appeared.size >= MOST_WATCHED) continue;
    appeared.set(text, { ...appeared.get(text), element, box: element.getBoundingClientRect() });
  }
  /** @type {string | undefined} */
  let pageShape;
  const { showing = [], gone = [] } = Object.groupBy(appeared, ([text, { element }]) => {
    const now = element.isConnected ? showingText(element, fixedLayerOf(element) ? viewportBox() : EVERYWHERE, false) : "";
    // A page that draws itself anew shows the same words in other elements.
    const isRedrawn = () => !element.isConnected && (pageShape ??= shapeOf(document.body?.innerText ?? "")).includes(shapeOf(text));
    return (now && text.split(" ").every((word) => shapeOf(now).includes(shapeOf(word)))) || isRedrawn() ? "showing" : "gone";
  });
  // A status that has been brought up to date has not gone away.
  const passed = gone.filter(([text, { box, isEarlier }]) =>
    !showing.some(([later, place]) => hasArea(intersect(box, place.box)) && ((isEarlier && !place.isEarlier) || isRewording(text, later))));
  const texts = (/** @type {typeof gone} */ entries) => entries.map(([text]) => shorten(text, 300));
  return { showing: texts(showing), gone: texts(passed) };
}
