// The state that an element is in, as far as a person sees it.

const LONGEST_VALUE = 1000;
/** The opacity at which a thing looks switched off. */
const DIMMED = 0.4;
const LISTED_OPTIONS = 12;
const LONGEST_OPTION = 60;

/** @param {Element} element */
const isSecret = (element) =>
  element.matches("input[type=password]") || getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none";

/** Whether an editable region is shown line by line, and not as a value. @param {Element} host */
const isLongText = (host) => isCode(getComputedStyle(host)) || (host.textContent?.length ?? 0) > LONGEST_VALUE;

/** The one field that a hand-made control wraps and draws in its own way, as a slider's thumb does. @type {(element: Element, inner: Piece[]) => Element | undefined} */
function unlistedFieldIn(element, inner) {
  const fields = element.querySelectorAll("input:not([type=hidden], [type=file]), select");
  const isListed = () => flatten(inner).some((piece) => piece.kind === "control" && piece.element === fields[0]);
  return fields.length === 1 && fields[0].checkVisibility() && isKeyCatcher(fields[0]) && !isListed() ? fields[0] : undefined;
}

/** What a field or an editable region holds. @param {Element} element */
function valueIn(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((it) => tidy(it.label)).join(", ");
  if (element instanceof HTMLInputElement && element.files) return [...element.files].map((it) => it.name).join(", ");
  return isField(element) ? element.value : /** @type {HTMLElement} */ (element).innerText.replace(/\n+$/, "");
}

/** A link's target, as short as it can be said. @param {Element} link */
function shortHref(link) {
  const href = link.getAttribute("href")?.trim() ?? "";
  return href === "#" || /^(javascript|data|blob):/i.test(href) ? "" : shorten(href.replace(location.origin + "/", "/"), 80);
}

/** @param {Element} element */
function fieldState(element) {
  const state = [];
  if (element instanceof HTMLInputElement) state.push(`type="${element.type}"`);
  if (isToggle(element)) return [...state, element.indeterminate ? "mixed" : element.checked && "checked"];
  if (roleOf(element) === "button" && !element.matches("[type=file]")) return state;
  const value = valueIn(element);
  if (value) state.push(isSecret(element) ? "filled" : `value=${quote(shorten(legible(value), LONGEST_VALUE))}`);
  for (const name of ["min", "max", "step"]) {
    const limit = element.getAttribute(name);
    if (limit) state.push(`${name}=${quote(limit)}`);
  }
  if (element instanceof HTMLSelectElement) {
    const labels = (nativeChoices(element) ?? []).filter(({ label }) => label).map((it) => shorten(it.label, LONGEST_OPTION) + (it.disabled ? " (disabled)" : ""));
    const more = labels.length > LISTED_OPTIONS ? ` | … (${labels.length} in all)` : "";
    state.push(element.multiple && "multiple", `options=${quote(labels.slice(0, LISTED_OPTIONS).join(" | ") + more)}`);
  }
  return [...state, ...["readonly", "required"].filter((name) => element.hasAttribute(name))];
}

/** @param {Element} element */
function ariaState(element) {
  const aria = (/** @type {string} */ name) => element.getAttribute(`aria-${name}`);
  const details = element.localName === "summary" ? element.closest("details") : null;
  const expanded = details ? String(details.open) : aria("expanded");
  const value = aria("valuetext") ?? aria("valuenow");
  const state = [
    ...["checked", "selected", "pressed", "readonly", "invalid"].filter((name) => aria(name) === "true"),
    aria("checked") === "mixed" && "mixed",
    (aria("current") ?? "false") !== "false" && "current",
    expanded && (expanded === "true" ? "expanded" : "collapsed"),
    value && !isField(element) && !isEditingHost(element) && `value=${quote(value)}`,
    element.matches(":user-invalid") && "invalid",
  ];
  return state.some(Boolean) || isField(element) ? state : [classState(element)];
}

/** Most hand-made tabs, switches and checkboxes say by a class alone what they show: their own, their picture's or their wrapper's. @param {Element} element */
function classState(element) {
  const stateIn = (/** @type {Element} */ it) => {
    const found = /(?:^|[\s_-])(?<!not?-)(active|selected|checked|unread)-?(?:\s|$)|(?:^|\s)(?:is-)?(on|off)(?:\s|$)/.exec(it.getAttribute("class") ?? "");
    return found?.[1] ?? found?.[2];
  };
  const picture = childElementsOf(element).find((it) => !it.textContent?.trim() && !isOffered(it));
  const parent = parentOf(element);
  const fills = (/** @type {Element} */ it) => 2 * areaOf(element.getBoundingClientRect()) > areaOf(it.getBoundingClientRect());
  return stateIn(element) ?? (picture && stateIn(picture)) ?? (parent && stateIn(parent) && fills(parent) ? stateIn(parent) : undefined);
}

/** The order of the column that the element heads, or in whose head it lies. @param {Element} element */
function sortState(element) {
  const order = element.closest("[aria-sort]")?.getAttribute("aria-sort") ?? "";
  return order.endsWith("scending") ? `sorted ${order}` : "";
}

/** Whether it is the cell or item from which the arrow keys would move on. @param {Element} element */
function isFocusedItem(element) {
  const focused = /cell|header|option|item/.test(roleOf(element)) && focusedElement();
  return !!focused && (focused === element || referredBy(focused, "aria-activedescendant").includes(element));
}

/** A class such as `sync-disabled` counts only with a sign that a person sees. @type {(element: Element, style: CSSStyleDeclaration) => boolean} */
function hasDisabledLook(element, style) {
  if (style.cursor === "not-allowed" || element.classList.contains("disabled")) return true;
  if (!/[\s_-]disabled-?(\s|$)/.test(element.getAttribute("class") ?? "")) return false;
  return style.pointerEvents === "none" || style.opacity !== "1" || likeSiblings(element).some((it) => getComputedStyle(it).color !== style.color);
}

/** A click is still tried on one that only looks it. @param {Element} element */
const looksDisabled = (element) => isDisabled(element) || hasDisabledLook(element, getComputedStyle(element));

/** @param {Element} element */
const hidesControlsUntilHovered = (element) =>
  revealsOnHover(element) && !element.matches(":hover") && [...element.querySelectorAll("a[href], button, [role=button]")].some((it) => !isRendered(it));

/** The words between the tag and `>`. @type {(element: Element, label: string, extra?: string) => string} */
function stateOf(element, label, extra) {
  const role = element.getAttribute("role");
  const placeholder = tidy(element.getAttribute("placeholder"));
  const href = element.matches("a, area") ? shortHref(element) : "";
  const state = [
    role && role !== IMPLIED_ROLES[element.localName] && `role=${quote(role)}`,
    href && `href=${quote(href)}`,
    isEditingHost(element) && "contenteditable",
    ...(isField(element) || (isEditingHost(element) && extra !== "editor") ? fieldState(element) : []),
    placeholder && placeholder !== label && !(isField(element) && element.value) && `placeholder=${quote(placeholder)}`,
    ...ariaState(element),
    sortState(element),
    isFocusedItem(element) && "focused",
    looksDisabled(element) ? "disabled" : !isField(element) && Number(getComputedStyle(element).opacity) <= DIMMED && "dimmed",
    hidesControlsUntilHovered(element) && "more-on-hover",
    extra,
  ];
  return [...new Set(state.filter(Boolean))].join(" ");
}
