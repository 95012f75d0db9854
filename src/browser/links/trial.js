// Clicks a link, and tells whether the page did anything that it does not do at every click.

/** How long a click's timers may take, in page time. */
const PATIENCE_MS = 5000;
/** A page that has used more timers has a loop, whose pending one is among the latest. */
const MOST_TIMERS = 100_000;
const POINTER_EVENTS = ["pointerover", "mouseover", "mouseenter", "pointerdown", "mousedown", "pointerup", "mouseup", "click"];

/** Else a clock or a carousel would pass for the link's work. */
function stopTimers() {
  const latest = setTimeout(() => {});
  for (let id = Math.max(1, latest - MOST_TIMERS); id <= latest; id++) {
    clearTimeout(id);
    cancelAnimationFrame(id);
  }
}

/** Opens what the link lies in, so that a link which closes it has something to do. @param {Element} link */
function reveal(link) {
  for (const element of lineageOf(link).filter((it) => it instanceof HTMLElement)) {
    element.hidden &&= false;
    if (element.matches("details, dialog")) element.setAttribute("open", "");
    if (getComputedStyle(element).display === "none") element.style.display = "block";
  }
}

/** @param {Element} element */
function clickOn(element) {
  for (const type of POINTER_EVENTS) {
    element.dispatchEvent(new PointerEvent(type, { bubbles: type !== "mouseenter", cancelable: true, composed: true, view: window }));
  }
  return new Promise((resolve) => setTimeout(resolve, PATIENCE_MS));
}

/** @type {(wanted: Suspect) => Promise<"effect" | "nothing" | "absent">} */
async function tryLink(wanted) {
  const isWanted = (/** @type {Suspect} */ { label, href }) => label === wanted.label && href === wanted.href;
  const alike = allLinks().filter((it) => isWanted(describe(it)));
  const link = alike.find((it) => !isResting(it)) ?? alike[0];
  if (!link) return "absent";
  stopTimers();
  reveal(link);
  // Another tab would only show this page again.
  link.removeAttribute("target");

  /** How often each came about. @type {Map<string, number>} */
  let effects = new Map();
  /** @type {Note} */
  const note = (effect) => effects.set(effect, (effects.get(effect) ?? 0) + 1);
  const stopWatching = watchEffects(link, note);
  /** @param {Element} element */
  const effectsOfClick = async (element) => {
    const before = new Set(storedEntries().map(String));
    effects = new Map();
    await clickOn(element);
    for (const entry of new Set(storedEntries().map(String))) if (!before.delete(entry)) note("stored something");
    before.forEach(() => note("lost what was stored"));
    return effects;
  };
  try {
    // The first click beside the link closes what is open. The second shows what any click does.
    await clickOn(document.body);
    const ofAnyClick = await effectsOfClick(document.body);
    if (!link.isConnected) return "absent";
    const ofLink = [...(await effectsOfClick(link))];
    return ofLink.some(([effect, count]) => count > (ofAnyClick.get(effect) ?? 0)) ? "effect" : "nothing";
  } finally {
    stopWatching();
  }
}
