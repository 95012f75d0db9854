// What kind of control an element is.

const CONTROL_ROLES = new Set(
  `button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option combobox textbox
  searchbox slider spinbutton treeitem`.split(/\s+/),
);
const NATIVE_CONTROLS = new Set(["button", "input", "select", "textarea", "summary"]);
/** In pixels. A narrower one is no wider than its caret. */
const SMALLEST_FIELD = 12;
const CELLS = "td, th, [role$=cell], [role$=header]";
const FRAME_TAGS = new Set(["iframe", "frame"]);
/** @type {Record<string, string>} */
const IMPLIED_ROLES = {
  a: "link", area: "link", article: "article", aside: "complementary", button: "button", dialog: "dialog",
  fieldset: "group", footer: "contentinfo", form: "form", header: "banner", main: "main", nav: "navigation",
  ol: "list", select: "combobox", summary: "button", table: "table", textarea: "textbox", ul: "list",
};
/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: "button", checkbox: "checkbox", file: "button", image: "button", number: "spinbutton", radio: "radio",
  range: "slider", reset: "button", search: "searchbox", submit: "button",
};

/** @param {Element} element */
function roleOf(element) {
  const given = element.getAttribute("role")?.trim().split(" ")[0];
  if (given) return given;
  if (element instanceof HTMLInputElement) return INPUT_ROLES[element.type] ?? "textbox";
  if (element.localName === "td" && element.closest("table")?.matches("[role=grid], [role=treegrid]")) return "gridcell";
  return isEditingHost(element) ? "textbox" : (IMPLIED_ROLES[element.localName] ?? "");
}

/** @param {Element} element */
const isEditingHost = (element) =>
  element instanceof HTMLElement &&
  element.isContentEditable &&
  (element === document.body || (element !== document.documentElement && !element.parentElement?.isContentEditable));

/** Whether the page is handed the typed text, and draws it itself. @param {Element} element */
const hasEditContext = (element) => !!(/** @type {any} */ (element).editContext);

/** @param {Element} element */
const isHeading = (element) => element.matches("h1, h2, h3, h4, h5, h6, [role=heading]");

/** @type {(element: Element) => element is HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} */
const isField = (element) =>
  element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement || element instanceof HTMLSelectElement;

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement & {type: "checkbox" | "radio"}}
 */
function isToggle(element) {
  return element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
}

/** @param {Element} element */
const isDisabled = (element) => element.matches(":disabled") || element.getAttribute("aria-disabled") === "true";

/** Whether its markup says that it is a control. @param {Element} element */
function isDeclaredControl(element) {
  const tag = element.localName;
  if (NATIVE_CONTROLS.has(tag) || (tag === "a" && element.matches(":any-link"))) return true;
  if (element instanceof HTMLMediaElement) return element.controls;
  return CONTROL_ROLES.has(element.getAttribute("role") ?? "") || isEditingHost(element) || hasEditContext(element);
}

/** Whether a field is drawn, or lies clear over the picture that stands for it. @param {Element} field */
function isFieldRendered(field) {
  if (isRendered(field)) return true;
  const parent = parentOf(field);
  if (!field.checkVisibility({ visibilityProperty: true }) || !parent || !isRendered(parent)) return false;
  return field.matches("select, [type=checkbox], [type=radio], [type=file], [type=range]") || liesOverDrawing(field);
}

/** A clear field with nothing under it is a trap for robots. @param {Element} field */
function liesOverDrawing(field) {
  const box = field.getBoundingClientRect();
  if (getComputedStyle(field).position !== "absolute" || box.width < SMALLEST_FIELD) return false;
  const wrapper = lineage(parentOf(field)).find((it) => it.childNodes.length > 1);
  const isUnder = (/** @type {Node} */ it) =>
    it instanceof Text ? textBoxes(it, box).length > 0 : it instanceof Element && !it.contains(field) && isRendered(it) && visibleBoxes(it, box).length > 0;
  return !!wrapper && wrapper !== document.body && childrenOf(wrapper).some(isUnder);
}

/** Whether the element takes keys for a widget that draws the text itself. @param {Element} element */
function isKeyCatcher(element) {
  if (!isField(element) && !hasEditContext(element)) return false;
  const [box, parent] = [element.getBoundingClientRect(), parentOf(element)];
  const isShutIn = !!parent && !hasArea(parent.getBoundingClientRect()) && getComputedStyle(parent).overflow !== "visible";
  return box.width < SMALLEST_FIELD || box.right < -scrollX || isShutIn || isClippedAway(getComputedStyle(element)) || !isFieldRendered(element);
}

/** Code editors: each is the box around an unseen text area, and shows a text cursor. */
function findEditors() {
  const showsTextCursor = (/** @type {Element} */ it) => !isField(it) && getComputedStyle(it).cursor === "text";
  const catchers = [document, ...knownShadows].flatMap((root) => [...root.querySelectorAll("textarea, [role=textbox]")]);
  return new Set(catchers.flatMap((catcher) => {
    if (!catcher.checkVisibility() || !isKeyCatcher(catcher)) return [];
    const editor = lineage(parentOf(catcher)).find((it) => hasArea(it.getBoundingClientRect()));
    return editor && editor !== document.body && descendants(editor).some(showsTextCursor) ? [editor] : [];
  }));
}

/** @type {(element: Element) => HTMLLabelElement[]} */
const labelsOf = (element) => [.../** @type {HTMLInputElement} */ (element).labels ?? []];

/** What a person clicks to use the element: itself, or the label of a styled checkbox. @type {(element: Element) => Element} */
function surfaceOf(element) {
  if (!isToggle(element) && !element.matches("input[type=file]")) return element;
  const onPage = { ...EVERYWHERE, left: -scrollX, top: -scrollY };
  if (isRendered(element) && visibleBoxes(element, onPage).length) return element;
  return labelsOf(element).find((label) => isRendered(label) && (hasArea(label.getBoundingClientRect()) || visibleBoxes(label, onPage).length)) ?? element;
}
