// What an element is called, and the state that it is in.

const LONGEST_VALUE = 1000;
const LISTED_OPTIONS = 12;
const UNREAD_TAGS = new Set(["script", "style", "noscript", "template", "select", "textarea", "datalist", "head"]);

/** The text in an element. `evenHidden` is for a label that is only there to be referred to. @type {(element: Element, evenHidden?: boolean) => string} */
function textIn(element, evenHidden = false) {
  const parts = childrenOf(element).map((child) => {
    if (child instanceof Text) return child.data;
    if (!(child instanceof Element) || UNREAD_TAGS.has(child.localName)) return " ";
    const { display, visibility } = getComputedStyle(child);
    if (!evenHidden && (display === "none" || visibility !== "visible")) return "";
    const text = child.getAttribute("aria-label") ?? child.getAttribute("alt") ?? textIn(child, evenHidden);
    return display === "inline" && child.localName !== "br" ? text : ` ${text} `;
  });
  return parts.join("");
}

/** The elements that an attribute names by id. @type {(element: Element, attribute: string) => Element[]} */
function referredBy(element, attribute) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  return (element.getAttribute(attribute)?.split(/\s+/) ?? []).flatMap((id) => root.getElementById(id) ?? []);
}

/** The name that the author gave it, apart from its content. @param {Element} element */
function givenName(element) {
  const join = (/** @type {Element[]} */ sources) => tidy(sources.map((it) => textIn(it, !isRendered(it))).join(" "));
  return (
    join(referredBy(element, "aria-labelledby")) ||
    tidy(element.getAttribute("aria-label")) ||
    (isField(element) ? join(labelsOf(element)) : "")
  );
}

/** All the words of a link or button, if some are there for screen readers only. @param {Element} element */
function spokenName(element) {
  if (!element.firstElementChild || !element.matches("a, button")) return "";
  const isSpokenOnly = (/** @type {Element} */ it) =>
    getComputedStyle(it).position === "absolute" && !!it.textContent && isRendered(it) && !visibleBoxes(it, EVERYWHERE).length;
  return [...element.children].some(isSpokenOnly) ? tidy(textIn(element)) : "";
}

/** A name for an element that shows no text. @param {Element} element */
function fallbackName(element) {
  if (element instanceof HTMLInputElement && /^(submit|reset|button)$/.test(element.type)) {
    return tidy(element.value) || ({ submit: "Submit", reset: "Reset" }[element.type] ?? element.type);
  }
  const attributes = ["alt", "placeholder", "aria-placeholder", "data-placeholder", "title", "data-tooltip"];
  const named = attributes.map((name) => tidy(element.getAttribute(name))).find(Boolean);
  if (named || isField(element)) return named ?? "";
  return shorten(tidy(textIn(element)), 100) || tidy(element.querySelector("[title]")?.getAttribute("title"));
}

/** What the markup calls an element that has no name, such as a bare icon. @param {Element} element */
function markupHint(element) {
  const icon = element.querySelector("img[src], use, [class]");
  const source = (element.matches("img") ? element : icon)?.getAttribute("src") ?? icon?.getAttribute("href");
  const hints = {
    name: element.getAttribute("name"),
    id: element.getAttribute("id"),
    icon: source?.startsWith("data:") ? "" : source?.split(/[/#]/).pop(),
    class: isField(element) ? "" : [...new Set([...(icon?.classList ?? []), ...element.classList])].join(" "),
  };
  const given = Object.entries(hints).filter(([, value]) => tidy(value));
  return given.slice(0, isField(element) ? 1 : 2).map(([name, value]) => `${name}=${quote(shorten(tidy(value), 100))}`);
}

/** @param {Element} element */
const isSecret = (element) =>
  element.matches("input[type=password]") || getComputedStyle(element).getPropertyValue("-webkit-text-security") !== "none";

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
  if (value) state.push(isSecret(element) ? "filled" : `value=${quote(shorten(value, LONGEST_VALUE))}`);
  for (const name of ["min", "max", "step"]) {
    const limit = element.getAttribute(name);
    if (limit) state.push(`${name}=${quote(limit)}`);
  }
  if (element instanceof HTMLSelectElement && element.size + Number(element.multiple) > 0) {
    const labels = [...element.options].map((option) => tidy(option.label));
    const more = labels.length > LISTED_OPTIONS ? ", …" : "";
    state.push(element.multiple && "multiple", `options=${quote(labels.slice(0, LISTED_OPTIONS).join(", ") + more)}`);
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
    value && !isField(element) && `value=${quote(value)}`,
    element.matches(":user-invalid") && "invalid",
  ];
  // Most hand-made tabs, chips and swatches say that they are chosen by a class alone.
  const chosen = /(?:^|[\s_-])(active|selected|checked)(?:\s|$)/.exec(element.getAttribute("class") ?? "");
  return state.some(Boolean) || isField(element) ? state : [chosen?.[1]];
}

/** The words between the tag and `>`. @type {(element: Element, label: string, extra?: string) => string} */
function stateOf(element, label, extra) {
  const role = element.getAttribute("role");
  const placeholder = tidy(element.getAttribute("placeholder"));
  const href = element.matches("a, area") ? shortHref(element) : "";
  const state = [
    role && role !== IMPLIED_ROLES[element.localName] && `role=${quote(role)}`,
    href && `href=${quote(href)}`,
    isEditingHost(element) && "contenteditable",
    ...(isField(element) || isEditingHost(element) ? fieldState(element) : []),
    placeholder && placeholder !== label && !(isField(element) && element.value) && `placeholder=${quote(placeholder)}`,
    ...ariaState(element),
    isDisabled(element) && "disabled",
    extra,
    ...(label || href || extra?.startsWith("scrollable") ? [] : markupHint(element)),
  ];
  return [...new Set(state.filter(Boolean))].join(" ");
}

/** An element in a few words, for a message. @param {Element} element */
function describe(element) {
  const name = givenName(element) || fallbackName(element);
  const hint = name ? "" : markupHint(element).map((it) => ` ${it}`).join("");
  return `<${element.localName}${hint}>${name && ` ${quote(shorten(name, 60))}`}`;
}
