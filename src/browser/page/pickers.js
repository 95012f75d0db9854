// The browser's own pop-ups are windows of their own, which take no clicks from outside. This finds one that input
// has opened, and fills date, time and colour fields without theirs.

const MOST_SUGGESTIONS = 20;
/** By a field's type, how many digits can only be meant for all its parts, whichever has the focus. @type {Record<string, number>} */
const WHOLE_DIGITS = { date: 6, "datetime-local": 8, month: 6, time: 4, week: 6 };

/** A field whose picker a button opened, and which may not be able to take the focus. @type {{field: HTMLInputElement, focus: Element | null} | null} */
let picked = null;

/**
 * @param {Element | null} element
 * @returns {element is HTMLInputElement & {type: "color" | "date" | "datetime-local" | "month" | "time" | "week"}}
 */
function hasPicker(element) {
  return element instanceof HTMLInputElement && element.type in SET_TYPES && element.type !== "range";
}

/** The field with a picker for which typed text is meant. */
function pickerField() {
  const focus = focusedElement();
  if (!document.hasFocus()) return null;
  if (picked?.field.isConnected && picked.focus === focus) return picked.field;
  return hasPicker(focus) && !focus.readOnly ? focus : null;
}

/**
 * After an action. A list is made ready to be opened again, in the page.
 * @returns {{kind: "list"} | {kind: "picker" | "suggestions", advice: string} | null}
 */
function popUp() {
  if (dropdown && !dropdown.select.matches(":open")) dropDropdown();
  const focus = focusedElement();
  const open = CSS.supports("selector(:open)")
    ? [focus, document.querySelector("select:open, input:open")].find((it) => it?.matches("select:open, input:open")) ?? null
    : null;
  if (open instanceof HTMLSelectElement) return beginOpening(open) ? { kind: "list" } : null;
  if (hasPicker(open)) {
    picked = { field: open, focus };
    return { kind: "picker", advice: `The field's picker cannot be used here. Type the value now instead, like ${quote(SET_TYPES[open.type])}.` };
  }
  if (picked?.focus !== focus) picked = null;
  return document.hasFocus() && focus instanceof HTMLInputElement && takesText(focus) ? suggestionsOf(focus) : null;
}

/** What a desktop browser would show of a `<datalist>`. @type {(field: HTMLInputElement) => {kind: "suggestions", advice: string} | null} */
function suggestionsOf(field) {
  const choices = nativeChoices(field)?.filter((it) => !it.disabled && repeats(`${it.value}\n${it.label}`, field.value)) ?? [];
  if (!choices.length || choices.some(({ value }) => value === field.value)) return null;
  const shown = choices.slice(0, MOST_SUGGESTIONS).map(({ value, label }) => quote(value) + (label === value ? "" : ` (${label})`));
  const rest = choices.length > shown.length ? ` and ${choices.length - shown.length} more` : "";
  return { kind: "suggestions", advice: `The field suggests ${shown.join(", ")}${rest}. Screenshots do not show that list. To take one, type it in full.` };
}

/** A field follows the browser's own language, and not the page's locale. Only its complaints tell a script how. */
function showsDayFirst() {
  const { validationMessage } = Object.assign(document.createElement("input"), { type: "date", min: "2000-11-22", value: "2000-01-01" });
  return validationMessage.indexOf("22") < validationMessage.indexOf("11");
}

/** `Date` would always read the month first. Nobody writes that with dots. @param {string} text */
function withYearFirst(text) {
  return text
    .replace(/^(\d\d?)([./-])(\d\d?)[./-](\d{4}),?/, (_, first, mark, second, year) =>
      mark === "." || first > 12 || showsDayFirst() ? `${year}/${second}/${first}` : `${year}/${first}/${second}`)
    .replace(/^(\d\d?)[./-](\d{4})$/, "$2/$1/1");
}

/** @type {(field: {value: string}, text: string) => boolean} */
const isHalfOfDay = ({ value }, text) => /^[ap]m?$/i.test(text) && value.includes(":");

/** The day, the time and its half of the day may be typed one after the other. @type {(field: HTMLInputElement, text: string) => string} */
function wholeValue({ type, value }, text) {
  if (isHalfOfDay({ value }, text)) {
    return value.replace(/\d\d(?=:)/, (hour) => String((Number(hour) % 12) + (/^p/i.test(text) ? 12 : 0)).padStart(2, "0"));
  }
  if (type !== "datetime-local") return normalise(type, withYearFirst(text));
  const [day, time] = value.split("T");
  const onlyTime = day && !/\d{4}/.test(text) && normalise("time", text);
  if (onlyTime) return `${day}T${onlyTime}`;
  const onlyDay = time && !/:|\d ?[ap]m/i.test(text) && normalise("date", withYearFirst(text));
  return onlyDay ? `${onlyDay}T${time}` : normalise(type, withYearFirst(text));
}

/**
 * Sets the field if the text is a whole value. Else it says how the text is to be typed, or refuses.
 * @type {(text: string) => "set" | "keys" | "rewind"}
 */
function typeIntoPicker(text) {
  const field = pickerField();
  if (!field) return "keys";
  const spelled = text.trim();
  const digits = /^(\d*)([ap]m?)?$/i.exec(spelled.replace(" ", ""));
  const isHour = /^\d\d? ?[ap]m$/i.test(spelled) && field.type === "time" && !!normalise("time", spelled);
  const takesKeys = field.type !== "color" && field === focusedElement();
  // The focus may be on the picker's icon, which takes no keys. On any other part it stays.
  if (takesKeys) field.focus();
  if (takesKeys && digits && !isHour && !isHalfOfDay(field, spelled)) return digits[1].length >= WHOLE_DIGITS[field.type] ? "rewind" : "keys";
  const value = wholeValue(field, spelled);
  // The name of a month.
  if (!value && takesKeys && field.type === "month" && /^\p{L}+$/u.test(spelled)) return "keys";
  if (!value) throw new Refusal(`The field does not take ${quote(shorten(spelled, 60))}. Write the value like ${quote(SET_TYPES[field.type])}.`);
  picked = null;
  setValue(offer(field), value);
  return "set";
}
