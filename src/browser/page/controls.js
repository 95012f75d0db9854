// Which elements a person can use.

const CONTROL_ROLES = new Set(
  `button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio option combobox textbox
  searchbox slider spinbutton treeitem`.split(/\s+/),
);
const NATIVE_CONTROLS = new Set(["button", "input", "select", "textarea", "summary"]);
/** Besides the first, these are how pages mark elements for a listener on the whole document. */
const CLICK_ATTRIBUTES = "[onclick], [data-action], [data-toggle], [data-bs-toggle], [data-dismiss], [data-bs-dismiss]";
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
  return isEditingHost(element) ? "textbox" : (IMPLIED_ROLES[element.localName] ?? "");
}

/** @param {Element} element */
const isEditingHost = (element) =>
  element instanceof HTMLElement &&
  element.isContentEditable &&
  (element === document.body || (element !== document.documentElement && !element.parentElement?.isContentEditable));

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
  return CONTROL_ROLES.has(element.getAttribute("role") ?? "") || isEditingHost(element);
}

/**
 * Why an ordinary element seems usable, if it does.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {string} uses
 * @returns {"cursor" | "drag" | "drop" | "listener" | "hover" | "focus" | undefined}
 */
function hintOfUse(element, style, uses) {
  if (element === document.body || element === document.documentElement) return undefined;
  if (element.getAttribute("draggable") === "true") return "drag";
  const parent = parentOf(element);
  const { cursor } = style;
  if (/pointer|grab|move|resize|zoom/.test(cursor) && (!parent || getComputedStyle(parent).cursor !== cursor)) {
    return /pointer|zoom/.test(cursor) ? "cursor" : "drag";
  }
  if (pointsOnHover(element)) return "cursor";
  if (uses.includes("drop")) return "drop";
  if (/click|press|double/.test(uses) || element.matches(CLICK_ATTRIBUTES)) return "listener";
  if (uses.includes("hover") || revealsOnHover(element)) return "hover";
  return Number(element.getAttribute("tabindex") ?? -1) >= 0 ? "focus" : undefined;
}

/**
 * The children for which a container's listener stands, as when a list handles the clicks of its items.
 * @param {Element} container
 * @param {boolean} mayGuess Whether it is enough that the children look alike.
 */
function delegatesOf(container, mayGuess) {
  const isTable = container.matches("table, tbody");
  const children = isTable ? [...container.querySelectorAll("tr:has(td)")] : childrenOf(container).filter((it) => it instanceof Element);
  const keyed = (/** @type {Element} */ child) => child.getAttributeNames().some((name) => /^data-(?!v-)/.test(name));
  if (isTable || container.matches("ul, ol, menu")) {
    const cells = isTable ? [...container.querySelectorAll("td")].filter(keyed) : [];
    return cells.length ? cells : children;
  }
  const marked = children.filter(keyed);
  if (marked.length || !mayGuess) return marked;
  const [first] = children;
  const alike = children.every((child) => child.localName === first.localName && child.classList[0] === first.classList[0]);
  return children.length > 1 && alike && (first.classList.length || children.length > 2) ? children : [];
}

/** Whether a field is drawn, or lies clear over the picture that stands for it. @param {Element} field */
function isFieldRendered(field) {
  if (isRendered(field)) return true;
  const parent = parentOf(field);
  const isStyledOver = field.matches("select, [type=checkbox], [type=radio], [type=file], [type=range]");
  return isStyledOver && field.checkVisibility({ visibilityProperty: true }) && !!parent && isRendered(parent);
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
