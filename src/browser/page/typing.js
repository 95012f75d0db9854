// Typing into a field or an editor, and finding out what became of the text.

/** The boxes of a code or a card number are no wider, in pixels, or else take no more characters. */
const [WIDEST_BOX, LONGEST_BOX] = [90, 6];

/** @param {Element | null} element */
const takesText = (element) =>
  !!element &&
  (isEditingHost(element) || hasEditContext(element) || (isField(element) && /^(textbox|searchbox|spinbutton|combobox)$/.test(roleOf(element))));

/** The widget that draws the text for the field that is typed into, and what it showed. @type {{widget: Element, before: string} | null} */
let drawing = null;

/**
 * After the click on a field: selects what it holds, so that typing replaces it. The click may have moved the
 * focus to a field that stands in for it, as a search box does that opens a dialog.
 * @param {number} id
 */
function selectForTyping(id) {
  const observed = offered.get(id);
  const clicked = observed && presentFormOf(observed) ? fieldById(id) : null;
  const field = /** @type {HTMLElement | undefined} */ ([focusedElement(), clicked].find(takesText));
  // A spreadsheet takes keys even for a cell that cannot be changed.
  if (!field || (clicked && roleOf(clicked) === "gridcell" && isKeyCatcher(field))) {
    throw new Refusal("it is not a text field, and a click on it did not focus one. Choose a text field.");
  }
  field.focus();
  const isCodeEditor = isEditingHost(field)
    ? isCode(getComputedStyle(field))
    : hasEditContext(field) || (field instanceof HTMLTextAreaElement && isKeyCatcher(field) && !!clicked && isEditor(clicked));
  const isPart = !!observed && field !== clicked && encloses(observed, field);
  const widget = isKeyCatcher(field) || isPart ? observed : isCodeEditor ? field : undefined;
  drawing = widget ? { widget, before: textIn(widget) } : null;
  hasFilledBoxes = false;
  if (!isCodeEditor) selectAllIn(field);
  const uses = listenedUses(field);
  return {
    id: offer(field),
    before: valueIn(field),
    isSecret: isSecret(field),
    isMultiline: !(field instanceof HTMLInputElement),
    needsCommit: uses.includes("commit") && !uses.includes("follow") && roleOf(field) !== "combobox",
    manner: isCodeEditor ? "paste" : boxesFrom(field).length > 1 ? "boxes" : "keys",
  };
}

/** @param {Element} element */
const isEditor = (element) => roleOf(element) === "textbox" || findEditors().has(element);

/** @param {Element} field */
function selectAllIn(field) {
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
}

/** The field and the small ones that follow it on its line, which may hand the focus on as they fill up. @param {Element} field */
function boxesFrom(field) {
  const first = field.getBoundingClientRect();
  if (!(field instanceof HTMLInputElement)) return [field];
  const isShort = field.maxLength > 0 && field.maxLength <= LONGEST_BOX;
  if (!isShort && first.width > WIDEST_BOX) return [field];
  const inputs = descendants(document.body).filter((it) => it instanceof HTMLInputElement).filter((it) => it.checkVisibility());
  const rest = inputs.slice(inputs.indexOf(field));
  const end = rest.findIndex((it) => it.type !== field.type || Math.abs(it.getBoundingClientRect().top - first.top) > first.height / 2);
  const boxes = end < 0 ? rest : rest.slice(0, end);
  // Two or three narrow fields with no limit are amounts.
  return isShort || boxes.length > 3 ? boxes : [field];
}

/**
 * A page that draws the field anew at each key loses the focus, and would take the rest of the keys for shortcuts.
 * This selects what the new field holds, and says whether there is one.
 * @param {number} id
 */
function refocus(id) {
  const twin = /** @type {HTMLElement | undefined} */ (offered.get(id)?.isConnected ? undefined : elementIfPresent(id));
  if (!twin) return false;
  twin.focus();
  selectAllIn(twin);
  return true;
}

/** The box that last took a key. @type {Element | null} */
let typedBox = null;
/** The boxes took the keys up to the last, so a page that empties them has read the code. */
let hasFilledBoxes = false;

/** Whether the box that took the last key has handed the focus on. */
const hasLeftBox = () => focusedElement() !== typedBox;

/** Before each key: a box that has just been handed the focus may still hold an old character. @param {boolean} isFirst */
function prepareBox(isFirst) {
  const box = focusedElement();
  if (!isFirst && box !== typedBox && box instanceof HTMLInputElement) box.select();
  hasFilledBoxes = !isFirst && !!typedBox && box !== typedBox && !!valueIn(typedBox);
  typedBox = box;
}

/**
 * Offers the text to an editor as a paste, since it would close the brackets and indent the lines of what is typed.
 * Says whether the editor took it.
 * @type {(id: number, text: string) => boolean}
 */
function paste(id, text) {
  const field = elementById(id);
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  if (!field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true }))) return true;
  const { editContext } = /** @type {any} */ (field);
  editContext?.updateSelection(0, editContext.text.length);
  return false;
}

/**
 * A page that listens only for `change` hears of the text once the field is left. Enter must still reach the field,
 * and what the typing brought up, such as suggestions, must stay. Says whether it left the field.
 * @param {number} id
 */
function commit(id) {
  const field = /** @type {HTMLElement} */ (elementById(id));
  const offersSomething = (/** @type {Element} */ it) =>
    !encloses(it, field) && descendants(it).some((part) => hasWords(part.textContent ?? "") && isRendered(part) && isUsable(part));
  if (focusedElement() !== field || changedSpots().some(offersSomething)) return false;
  field.blur();
  if (focusedElement() === document.body) field.focus({ preventScroll: true });
  return true;
}

/** A button that the text has enabled is no suggestion. @param {Element} element */
const isUsable = (element) =>
  element.matches("li, a, [role=option]") ||
  (!isDeclaredControl(element) && (getComputedStyle(element).cursor === "pointer" || BUTTON_USES.test(listenedUses(element))));

/** @param {number} id */
function readBack(id) {
  const field = fieldById(id);
  const boxes = focusedElement() === field ? [field] : boxesFrom(field);
  // The last box may hand the focus to a button, or drop it.
  const end = boxes.findIndex((box) => box === focusedElement() || !valueIn(box));
  const value = boxes.slice(0, end < 0 ? undefined : end + 1).map(valueIn).join("");
  const isOutOfRange = isField(field) && (field.validity.rangeOverflow || field.validity.rangeUnderflow);
  return { value, isSecret: isSecret(field), complaint: isOutOfRange ? field.validationMessage : "" };
}

/** @param {string} text */
const essenceOf = (text) => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");

/** What a code editor shows, if that is not the text. It may draw only the lines near the caret. @param {string} text */
function editorShowsOtherThan(text) {
  if (!drawing?.widget.isConnected) return null;
  const shown = textIn(drawing.widget);
  // Line numbers come and go with the text.
  const [now, before, wanted] = [shown, drawing.before, text].map((it) => essenceOf(it).replace(/\d/g, ""));
  const lastLine = text.trim().split("\n").at(-1) ?? "";
  const keepsOldText = !!before && now.includes(before) && !wanted.includes(before) && now.length > wanted.length;
  return essenceOf(shown).includes(essenceOf(lastLine)) && !keepsOldText ? null : tidy(shown);
}

/** Whether the page took the text from the field and drew it, as a terminal does or as chips. @type {(text: string, held: string) => boolean} */
function drewTypedText(text, held) {
  const wanted = essenceOf(text);
  const times = (/** @type {string} */ shown) => essenceOf(shown).split(wanted).length;
  if (!wanted) return false;
  if (hasFilledBoxes && !held) return true;
  if (drawing && times(textIn(drawing.widget)) > times(drawing.before)) return true;
  // A message that quotes the text has other words too.
  const isWithin = (/** @type {string} */ part) => wanted.includes(part);
  const isOtherText = (/** @type {Node} */ node) =>
    node instanceof Text && !isWithin(essenceOf(node.data)) && !observedText.get(parentOf(node) ?? document.body)?.includes(node.data);
  const isSentence = (/** @type {Element | null} */ it) => !!it && childrenOf(it).some(isOtherText);
  const isQuoted = (/** @type {Element} */ it) => isSentence(it) || (getComputedStyle(it).display === "inline" && isSentence(parentOf(it)));
  const drawn = changedSpots().filter((it) => !isQuoted(it)).flatMap((it) => showingTexts(it, viewportBox(), true)).map(essenceOf).filter(Boolean);
  const parts = [...drawn, essenceOf(held)].sort((a, b) => b.length - a.length);
  return drawn.length > 0 && !parts.reduce((rest, part) => rest.replace(part, ""), wanted);
}
