// How a field is filled, and setting those that take no keystrokes.

/** The input types that take no keystrokes as text, with the form of the value that each wants. @type {Record<string, string>} */
const SET_TYPES = {
  color: "#3366ff",
  date: "YYYY-MM-DD",
  "datetime-local": "YYYY-MM-DDT14:30",
  month: "YYYY-MM",
  range: "50",
  time: "14:30",
  week: "YYYY-W52",
};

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

/** Says how the field is to be filled, or refuses. @type {(id: number, text: string) => "type" | "cell" | "set" | "choose" | "attach" | "upload"} */
function fillKind(id, text) {
  const field = fieldById(id);
  if (isDisabled(field)) throw disabled();
  if (field instanceof HTMLSelectElement) return "choose";
  if (field.hasAttribute("readonly") || field.getAttribute("aria-readonly") === "true") {
    throw new Refusal("it is read-only. If it has a picker, click it; else look for another way to change it.");
  }
  if (field instanceof HTMLInputElement) {
    if (field.type === "file") return "attach";
    if (field.type in SET_TYPES) return "set";
    if (field.type === "number" && !Number.isFinite(Number(text))) {
      throw new Refusal(`it takes only a number, not ${quote(text)}. Use digits, with no units or separators.`);
    }
  }
  if (roleOf(field) === "gridcell") return "cell";
  if (namesFiles(text) && !takesText(field) && !isToggle(field) && !findEditors().has(field)) return "upload";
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
  if (value || /color|range/.test(field.type)) {
    value = normalise(field.type, value);
    if (!value) throw new Refusal(`it does not take ${quote(text)}. Write the value like ${quote(SET_TYPES[field.type])}.`);
  }
  field.focus();
  field.value = value;
  announceChange(field);
  return value;
}
