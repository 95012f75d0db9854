// Filling fields, and choosing from lists.

/** The input types that take no keystrokes as text, with an example of the value that each wants. @type {Record<string, string>} */
const SET_TYPES = {
  color: "#3366ff",
  date: "2030-12-31",
  "datetime-local": "2030-12-31T14:30",
  month: "2030-12",
  range: "50",
  time: "14:30",
  week: "2030-W52",
};
const MOST_OPTIONS = 500;

/** The element itself, or the one field that it wraps. @param {number} id */
function fieldById(id) {
  const element = elementById(id);
  if (isField(element) || isEditingHost(element)) return element;
  const inner = descendants(element).filter((it) => (isField(it) || isEditingHost(it)) && isRendered(it));
  return inner.length === 1 ? inner[0] : element;
}

/** @param {Element} element */
function announceChange(element) {
  element.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  element.dispatchEvent(new Event("change", { bubbles: true }));
}

/** Says how the field is to be filled, or refuses. @type {(id: number, text: string) => "type" | "set" | "choose"} */
function fillKind(id, text) {
  const field = fieldById(id);
  if (isDisabled(field)) throw disabled();
  if (field instanceof HTMLSelectElement) return "choose";
  if (field.hasAttribute("readonly") || field.getAttribute("aria-readonly") === "true") {
    throw new Refusal("it is read-only. If it has a picker, click it; else look for another way to change it.");
  }
  if (field instanceof HTMLInputElement) {
    if (field.type in SET_TYPES || field.type === "file") return "set";
    if (field.type === "number" && !Number.isFinite(Number(text))) {
      throw new Refusal(`it takes only a number, not ${quote(text)}. Use digits, with no units or separators.`);
    }
  }
  if (/^(button|link|checkbox|radio|switch)$/.test(roleOf(field)) && !isEditingHost(field)) {
    throw new Refusal("it is not a text field. Click it instead.");
  }
  if (roleOf(field) === "slider") throw new Refusal("it takes no text. Click it, then move it with the arrow keys.");
  return "type";
}

/** Reads the usual ways of writing a date, a time or a colour. @type {(type: string, text: string) => string} */
function normalise(type, text) {
  if (type === "color") {
    const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext("2d"));
    const colour = /^[\da-f]{6}$/i.test(text) ? `#${text}` : text;
    if (CSS.supports("color", colour)) return String(Object.assign(context, { fillStyle: colour }).fillStyle);
    return "";
  }
  const probe = Object.assign(document.createElement("input"), { type, value: text });
  if (type === "range") return text && Number.isFinite(Number(text)) ? String(Number(text)) : "";
  if (probe.value || type === "week") return probe.value;
  // `Date` would make something of nearly anything, and roll 30 February over into March.
  if (type === "time" ? !/\d:\d\d|\d ?[ap]m/i.test(text) : !/\d{4}/.test(text)) return "";
  const spelled = text.replace(/(\d)(st|nd|rd|th)\b/, "$1").replace(/(?<![:\d])(\d\d?) ?([ap]m)/i, "$1:00 $2").replace(/(\d)([ap]m)/i, "$1 $2");
  const date = new Date(type === "time" ? `2000/01/01 ${spelled}` : spelled.replaceAll("-", "/"));
  const inUtc = new Date(date.getTime() - date.getTimezoneOffset() * 60000);
  if (Number.isNaN(inUtc.getTime())) return "";
  const dayAndMonth = spelled.replace(/\d+:[\d:]+/, "").match(/\b\d\d?\b/g) ?? [];
  const isKept = (/** @type {string} */ part) => [date.getDate(), date.getMonth() + 1].includes(Number(part));
  if (type.startsWith("date") && !(dayAndMonth.length && dayAndMonth.every(isKept))) return "";
  const [day, time] = inUtc.toISOString().split("T");
  return { date: day, month: day.slice(0, 7), time: time.slice(0, 5) }[type] ?? `${day}T${time.slice(0, 5)}`;
}

/**
 * Gives a picker its value, and returns what it should now hold. This world's setter is the native one, so a
 * framework that tracks values sees a change.
 * @type {(id: number, text: string) => string}
 */
function setValue(id, text) {
  const field = /** @type {HTMLInputElement} */ (fieldById(id));
  let value = text.trim();
  if (field.type === "file") {
    // No file of this machine is ever handed to a page.
    value = value.split(/[/\\]/).pop() ?? "";
    const transfer = new DataTransfer();
    if (value) transfer.items.add(new File([value], value, { type: mediaTypeOf(value) }));
    field.files = transfer.files;
  } else {
    if (value || /color|range/.test(field.type)) {
      value = normalise(field.type, value);
      if (!value) throw new Refusal(`it does not take ${quote(text)}. Write the value like ${quote(SET_TYPES[field.type])}.`);
    }
    field.focus();
    field.value = value;
  }
  announceChange(field);
  return value;
}

/** @param {string} name */
function mediaTypeOf(name) {
  const extension = name.split(".").pop()?.toLowerCase().replace("jpg", "jpeg") ?? "";
  if (/^(png|jpeg|gif|webp)$/.test(extension)) return `image/${extension}`;
  if (/^(pdf|json|zip)$/.test(extension)) return `application/${extension}`;
  return extension === "csv" ? "text/csv" : "text/plain";
}

/**
 * After the click on a field: selects what it holds, so that typing replaces it. The click may have moved the
 * focus to a field that stands in for it, as a search box does that opens a dialog.
 * @param {number} id
 */
function selectForTyping(id) {
  const observed = offered.get(id);
  const clicked = observed && presentFormOf(observed) ? fieldById(id) : null;
  const takesText = (/** @type {Element | null} */ it) =>
    !!it && (isEditingHost(it) || (isField(it) && /^(textbox|searchbox|spinbutton|combobox)$/.test(roleOf(it))));
  const focused = focusedElement();
  const field = /** @type {HTMLElement | null} */ ([focused, clicked].find(takesText) ?? null);
  if (!field) throw new Refusal("it is not a text field, and a click on it did not focus one. Choose a text field.");
  field.focus();
  const isUnseen = field.offsetWidth <= 2 || getComputedStyle(field).opacity === "0";
  textAroundField = isUnseen && observed instanceof HTMLElement ? { holder: observed, before: observed.innerText } : null;
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) field.select();
  else getSelection()?.selectAllChildren(field);
  const uses = listenedUses(field);
  const needsCommit = uses.includes("commit") && !uses.includes("follow");
  return { id: offer(field), before: valueIn(field), isMultiline: !(field instanceof HTMLInputElement), needsCommit };
}

/** The element that was typed into, if an unseen field takes the keys for it. @type {{holder: HTMLElement, before: string} | null} */
let textAroundField = null;

/** Whether a widget took the keys from its field and drew the text itself, as a terminal does. @param {string} text */
function drewTypedText(text) {
  if (!textAroundField || !tidy(text)) return false;
  const times = (/** @type {string} */ shown) => tidy(shown).split(tidy(text)).length;
  return times(textAroundField.holder.innerText) > times(textAroundField.before);
}

/** A page that listens only for `change` hears of the text once the field is left. Enter must still reach it. @param {number} id */
function commit(id) {
  const field = /** @type {HTMLElement} */ (elementById(id));
  if (focusedElement() !== field) return;
  field.blur();
  if (focusedElement() === document.body) field.focus({ preventScroll: true });
}

/** @param {number} id */
function readBack(id) {
  const field = fieldById(id);
  let value = valueIn(field);
  // A code's boxes hand the focus on, one character each.
  const focused = focusedElement();
  if (focused !== field && field instanceof HTMLInputElement) {
    const inputs = descendants(document.body).filter((it) => it instanceof HTMLInputElement);
    const start = inputs.indexOf(field);
    // The last box may hand it to a button, or drop it.
    let end = focused instanceof HTMLInputElement ? inputs.indexOf(focused) + 1 : start;
    if (end === start) while (inputs[end]?.value.length === 1) end++;
    const span = inputs.slice(start, end);
    if (span.length) value = span.map(valueIn).join("");
  }
  const isOutOfRange = isField(field) && (field.validity.rangeOverflow || field.validity.rangeUnderflow);
  return { value, isSecret: isSecret(field), complaint: isOutOfRange ? field.validationMessage : "" };
}

/** @typedef {{element: Element, label: string, value: string, selected: boolean, disabled: boolean}} Choice */

/** The options of a native list, or of an ARIA one as far as they are in the page. @type {(element: Element) => Choice[]} */
function choicesOf(element) {
  const native = element instanceof HTMLSelectElement ? element : element instanceof HTMLInputElement && element.list;
  if (native) {
    return [...native.options].filter((option) => !option.hidden).map((option) => {
      const { value, selected } = option;
      return { element: option, label: tidy(option.label) || value, value, selected, disabled: isDisabled(option) };
    });
  }
  const isOption = (/** @type {Element} */ it) => /^(option|menuitem)/.test(it.getAttribute("role") ?? "");
  const holders = [element, ...referredBy(element, "aria-controls"), ...referredBy(element, "aria-owns")];
  let options = holders.flatMap(descendants).filter(isOption);
  if (!options.length && element.getAttribute("aria-expanded") === "true") {
    options = descendants(document.body).filter((it) => isOption(it) && isRendered(it));
  }
  return options.map((option) => ({
    element: option,
    label: givenName(option) || tidy(textIn(option, !isRendered(option))),
    value: option.getAttribute("data-value") ?? "",
    selected: option.getAttribute("aria-selected") === "true",
    disabled: isDisabled(option),
  }));
}

/** @type {(choices: Choice[], limit: number) => string} */
function listChoices(choices, limit) {
  const lines = choices.slice(0, limit).map(({ element, label, selected, disabled }) => {
    const notes = [element.closest("optgroup")?.label, selected && "selected", disabled && "disabled"].filter(Boolean);
    return quote(label) + (notes.length ? ` (${notes.join(", ")})` : "");
  });
  return lines.join("\n") + (choices.length > limit ? `\n… and ${choices.length - limit} more` : "");
}

/** The element itself if it is an ARIA list, else the field that it wraps. @param {number} id */
const listById = (id) => (choicesOf(elementById(id)).length ? elementById(id) : fieldById(id));

const noOptions = () => new Refusal("it shows no list of options. Click it, then click the option that appears.");

/** @param {number} id */
function options(id) {
  const choices = choicesOf(listById(id));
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
  if (!choice) throw new Refusal(`it has no option ${quote(text)}. Its options are:\n${listChoices(choices, 50)}`);
  if (choice.disabled) throw new Refusal(`its option ${quote(choice.label)} is disabled. Choose another.`);
  return choice;
}

/**
 * Chooses an option of a native list. Of other lists it says what Rust must do.
 * @param {number} id
 * @param {string} text
 * @param {boolean} isOpened Whether the list has been clicked already.
 * @returns {{next: "done" | "type", label: string} | {next: "click", label: string, id: number} | {next: "open"}}
 */
function choose(id, text, isOpened) {
  const list = listById(id);
  if (isDisabled(list)) throw disabled();
  const choices = choicesOf(list);
  if (list instanceof HTMLSelectElement) {
    const { element, label } = matchChoice(choices, text);
    const option = /** @type {HTMLOptionElement} */ (element);
    list.focus();
    option.selected = !(list.multiple && option.selected);
    announceChange(list);
    return { next: "done", label: list.multiple ? valueIn(list) : label };
  }
  if (list instanceof HTMLInputElement && list.list) return { next: "type", label: matchChoice(choices, text).value };
  const shown = choices.filter(({ element }) => isRendered(element));
  if (shown.length) {
    const { element, label } = matchChoice(shown, text);
    return { next: "click", label, id: offer(element) };
  }
  if (isOpened || !list.matches("[role=combobox], [aria-haspopup], [aria-expanded]")) throw noOptions();
  return { next: "open" };
}
