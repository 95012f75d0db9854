// Choosing from lists.

const MOST_OPTIONS = 500;
/** How many times a list that draws only some of its options is scrolled on. */
const MOST_LIST_PAGES = 80;

/** @typedef {{element: Element, label: string, value: string, selected: boolean, disabled: boolean}} Choice */

/** The options of a `<select>` or a `<datalist>`, if the element has one. @param {Element} element */
function nativeChoices(element) {
  const list = element instanceof HTMLSelectElement ? element : element instanceof HTMLInputElement ? element.list : null;
  return list && [...list.options].filter((option) => !option.hidden).map((option) => {
    const { value, selected } = option;
    return { element: /** @type {Element} */ (option), label: tidy(option.label) || value, value, selected, disabled: isDisabled(option) };
  });
}

/** @type {(option: Element) => Choice} */
const asChoice = (option) => ({
  element: option,
  label: givenName(option) || tidy(/** @type {HTMLElement} */ (option).innerText) || tidy(textIn(option)),
  value: option.getAttribute("data-value") ?? "",
  selected: option.getAttribute("aria-selected") === "true",
  disabled: looksDisabled(option),
});

/** The element, and the parts of it that may hold the list's state. @param {Element} element */
const partsOfList = (element) => [element, ...element.querySelectorAll("[role=combobox], [aria-haspopup]")];

/** @param {Element} list */
const isExpanded = (list) => partsOfList(list).some((it) => it.ariaExpanded === "true");

/** @param {number} id */
const isOpenList = (id) => isExpanded(elementById(id));

const controlsInView = () => flatten(piecesIn(viewportBox())).filter((piece) => piece.kind === "control");

/** In view or not, covered or not. @param {Element} element */
const isLaidOut = (element) => isRendered(element) && hasArea(element.getBoundingClientRect()) && hasArea(clipOf(element));

/** What was laid out before the list was opened, if it was. @type {Set<Element> | undefined} */
let shownBeforeOpening;
/** Those of them that float, as an open list does. @type {Element[]} */
let layersBeforeOpening = [];

/** The options that a list which is not the browser's own has drawn, in view or not. @param {Element} list */
function drawnChoices(list) {
  const owned = partsOfList(list).flatMap((it) => [...referredBy(it, "aria-controls"), ...referredBy(it, "aria-owns")]);
  const isOpen = !!shownBeforeOpening || isExpanded(list);
  const isOption = (/** @type {Element} */ it) =>
    /^(option|menuitem|treeitem)/.test(it.getAttribute("role") ?? "") && isLaidOut(it);
  let options = [list, ...owned].flatMap(descendants).filter(isOption);
  if (!options.length && isOpen) options = descendants(document.body).filter((it) => isOption(it) && !shownBeforeOpening?.has(it));
  // What has been chosen may show as an option too, outside the list itself.
  const listed = options.filter((it) => it.closest("[role=listbox], [role=menu]") && !shownBeforeOpening?.has(it));
  if (options.length || !isOpen) return [...new Set(listed.length ? listed : options)].map(asChoice);
  // With no roles, the options are what can be clicked in the layer that opened.
  const floats = (/** @type {Element} */ it) => isFloating(it) && !encloses(it, list);
  const layer = lineage(owned[0] ?? null).find(floats);
  const isItem = (/** @type {Control} */ { element, extra }) =>
    !isField(element) && !extra && (layer ? encloses(layer, element) : shownBeforeOpening?.has(element) === false);
  // A page that has drawn itself anew is all new, but only the list floats.
  const shown = controlsInView().filter(isItem).filter(({ element }) => shownBeforeOpening?.has(list) !== false || lineage(element).some(floats));
  const labels = new Map(shown.map((it) => [it.element, linesOf([it], 0)[0].text]));
  // So are those like them that are out of view.
  const isLike = (/** @type {Element} */ it, /** @type {Element} */ item) =>
    it === item || (it.localName === item.localName && it.classList[0] === item.classList[0] && isRendered(it));
  const items = new Set([...labels.keys()].flatMap((item) => childElementsOf(parentOf(item) ?? item).filter((it) => isLike(it, item))));
  return [...items].map(asChoice).map((it) => ({ ...it, label: it.label || (labels.get(it.element) ?? "") })).filter(({ label }) => label);
}

/** Scrolls through an open list until `isWanted` finds an option, and gives all that it passed. @type {(list: Element, isWanted: (choice: Choice) => boolean) => Promise<Choice[]>} */
async function leafThrough(list, isWanted) {
  let choices = drawnChoices(list);
  const scroller = lineage(choices[0]?.element).take(6).find((it) => isScrollPanel(it, getComputedStyle(it)));
  const drawnHeight = choices.reduce((sum, { element }) => sum + element.getBoundingClientRect().height, 0);
  if (!scroller || choices.some(isWanted) || drawnHeight > 0.8 * scroller.scrollHeight || !canWait()) return choices;
  /** @type {Map<string, Choice>} */
  const passed = new Map();
  for (let page = 0; page < MOST_LIST_PAGES; page++) {
    scroller.scrollTo({ top: page * 0.9 * scroller.clientHeight, behavior: "instant" });
    await letPageReact();
    forgetLayout();
    choices = drawnChoices(list);
    for (const choice of choices) passed.set(choice.label, choice);
    if (choices.some(isWanted) || roomIn(scroller).below < 1) break;
  }
  return [...passed.values()];
}

/** @type {(choices: Choice[], limit: number) => string} */
function listChoices(choices, limit) {
  const lines = choices.slice(0, limit).map(({ element, label, selected, disabled }) => {
    const notes = [element.closest("optgroup")?.label, selected && "selected", disabled && "disabled"].filter(Boolean);
    return quote(label) + (notes.length ? ` (${notes.join(", ")})` : "");
  });
  return lines.join("\n") + (choices.length > limit ? `\n… and ${choices.length - limit} more` : "");
}

/** The browser's own list if the element is one or wraps one, else the element. @param {number} id */
const listById = (id) => (nativeChoices(fieldById(id)) ? fieldById(id) : elementById(id));

const noOptions = () =>
  new Refusal(shownBeforeOpening ? "it was clicked, but showed no list of options. Look at the page." : "it shows no list of options. Click it, then click the option that appears.");

/** Whether the list must be clicked before its options show. @param {number} id */
function isClosedList(id) {
  const list = listById(id);
  shownBeforeOpening = undefined;
  if (nativeChoices(list)) return false;
  if (isExpanded(list) || (partsOfList(list).every((it) => !it.ariaExpanded) && drawnChoices(list).length)) return false;
  // A click on a plain button or link would do something else.
  if (WHOLE_ROLES.has(roleOf(list)) && !list.matches("[aria-haspopup], [aria-expanded]")) throw noOptions();
  shownBeforeOpening = new Set(descendants(document.body).filter(isLaidOut));
  const isPopUp = (/** @type {Element} */ it) => it.childElementCount > 1 && isFloating(it) && !encloses(it, list);
  layersBeforeOpening = [...shownBeforeOpening].filter(isPopUp);
  return true;
}

/** Whether the click that was to open the list has shut it: a list with no roles does not say that it is open. @param {number} id */
const hasShutList = (id) => !drawnChoices(listById(id)).length && layersBeforeOpening.some((it) => !isLaidOut(it));

/** @param {number} id */
async function options(id) {
  const list = listById(id);
  const choices = nativeChoices(list) ?? (await leafThrough(list, () => false));
  if (!choices.length) throw noOptions();
  return listChoices(choices, MOST_OPTIONS);
}

/** The label decides before the value, and an exact match before a loose one. @type {(choices: Choice[], text: string) => Choice} */
function matchChoice(choices, text) {
  const [wanted, lower] = [tidy(text), tidy(text).toLowerCase()];
  const partial = choices.filter(({ label }) => lower && label.toLowerCase().includes(lower));
  const choice =
    choices.find(({ label }) => label === wanted) ??
    choices.find(({ label }) => label.toLowerCase() === lower) ??
    choices.find(({ value }) => value === wanted) ??
    (partial.length === 1 ? partial[0] : undefined);
  if (!choice) throw choices.length ? new Refusal(`it has no option ${quote(text)}. Its options are:\n${listChoices(choices, 50)}`) : noOptions();
  if (choice.disabled) throw new Refusal(`its option ${quote(choice.label)} is disabled. Choose another.`);
  return choice;
}

/**
 * Chooses an option of a native list. Of another, which is open by now, it says what Rust must do.
 * @param {number} id
 * @param {string} text
 * @param {boolean} maySearch Whether the text may be typed into the list's search field, for lack of such an option.
 * @returns {Promise<{next: "done" | "type", label: string} | {next: "click", label: string, id: number} | {next: "search", held: string}>}
 */
async function choose(id, text, maySearch) {
  const list = listById(id);
  const native = nativeChoices(list);
  if (native && list instanceof HTMLSelectElement) {
    const { element, label } = matchChoice(native, text);
    const option = /** @type {HTMLOptionElement} */ (element);
    list.focus();
    option.selected = !(list.multiple && option.selected);
    announceChange(list);
    return { next: "done", label: list.multiple ? valueIn(list) : label };
  }
  if (native) return { next: "type", label: matchChoice(native, text).value };
  const named = (/** @type {string} */ name) => (/** @type {Choice} */ { label }) => label.toLowerCase() === tidy(name).toLowerCase();
  const search = focusedElement();
  const hasSearch = search instanceof HTMLInputElement && takesText(search) && !search.readOnly && (encloses(list, search) || shownBeforeOpening?.has(search) === false);
  if (maySearch && hasSearch && !drawnChoices(list).some(named(text))) {
    search.select();
    return { next: "search", held: search.value };
  }
  const { label } = matchChoice(await leafThrough(list, named(text)), text);
  // The option may have been scrolled away since.
  const { element } = matchChoice(await leafThrough(list, named(label)), label);
  return { next: "click", label, id: offer(element) };
}

/** What a list's control shows of the choice, which may be drawn beside its field. @param {number} id */
function shownChoice(id) {
  /** @type {(element: Element) => string} */
  const shownIn = (element) => {
    if (isField(element)) return isToggle(element) ? "" : valueIn(element);
    const parts = childrenOf(element).map((it) =>
      it instanceof Element ? (isRendered(it) && !isPopUp(it) ? shownIn(it) : "") : it instanceof Text ? it.data : "");
    return parts.join(" ");
  };
  const isPopUp = (/** @type {Element} */ it) =>
    (it.matches("[role=listbox], [role=menu]") && it.childElementCount > 1) ||
    (isFloating(it) && it.getElementsByTagName("*").length > 1);
  const list = elementById(id);
  return lineage(list).take(isField(list) ? 4 : 1).map((it) => tidy(shownIn(it))).find(hasWords) ?? "";
}
