// These scripts are joined into one scope in the page's own world, for one call from `mod.rs`.
//
// This file finds the links whose address leads nowhere, less those that need not do anything.

/** @typedef {{label: string, href: string}} Suspect */

const LONGEST_LABEL = 60;
const RESTING_CLASS = /(^|[-_\s])((in)?active|current|selected|disabled)($|[-_\s])/i;
const RESTING_STATE = ":is([aria-current]:not([aria-current=false]), [aria-selected=true], [aria-disabled=true], [disabled])";
const TO_TOP_LABEL = /^\W*((back|return|go|scroll|jump) )?(up )?(to )?(the )?top( of (the |this )?page)?\W*$|^[↑⇧⬆▲^]|[↑⇧⬆]$/i;
const TO_TOP_NAME = /(to|scroll|back)[-_]?top/i;
const RELOAD_LABEL = /refresh|reload|retry|again|start over|reset/i;
const POINTED_AT = /:(hover|focus-within|focus-visible|focus)\b/g;
/** Stands in for a state that no script can put an element in. */
const STAND_IN = "data-webforge-state";

/** The document and its open shadow roots. @type {(root?: Document | ShadowRoot) => (Document | ShadowRoot)[]} */
const treesOf = (root = document) => [root, ...[...root.querySelectorAll("*")].flatMap((it) => (it.shadowRoot ? treesOf(it.shadowRoot) : []))];

const allLinks = () => treesOf().flatMap((tree) => [...tree.querySelectorAll("a[href]")].filter((it) => it instanceof HTMLAnchorElement));

/** @param {string | null | undefined} text */
const oneLine = (text) => (text ?? "").replace(/\s+/g, " ").trim();

/** The element, then all that it lies in. @type {(element: Element | null) => Element[]} */
const lineageOf = (element) => (element ? [element, ...lineageOf(element.parentElement)] : []);

/** @param {Element} element */
const isShown = (element) =>
  element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) && element.getBoundingClientRect().height > 0;

/** @type {(link: HTMLAnchorElement) => Suspect} */
function describe(link) {
  const names = [link.ariaLabel, link.textContent, link.querySelector("img")?.alt, link.title];
  const label = names.map(oneLine).find(Boolean) ?? "";
  return { label: label.slice(0, LONGEST_LABEL).toWellFormed(), href: (link.getAttribute("href") ?? "").toWellFormed() };
}

/** @param {string} fragment */
function hasTarget(fragment) {
  const names = [fragment, new URLSearchParams(`name=${fragment}`).get("name") ?? ""];
  const isOnPage = (/** @type {string} */ name) => document.getElementById(name) || document.getElementsByName(name).length;
  // The browser itself knows `#top`, and how to find a text.
  return /^top$|:~:/i.test(fragment) || names.some(isOnPage);
}

/** @param {HTMLAnchorElement} link */
function leadsNowhere(link) {
  if (link.protocol === "javascript:") return true;
  const isSamePage = link.href.split("#")[0] === location.href.split("#")[0];
  if (!isSamePage || link.hasAttribute("download")) return false;
  const { label, href } = describe(link);
  if (!href.trim()) return !RELOAD_LABEL.test(label);
  if (link.hash) return link.hash !== location.hash && !hasTarget(link.hash.slice(1));
  return href.includes("#") && !TO_TOP_LABEL.test(label) && !TO_TOP_NAME.test(`${link.id} ${link.className}`);
}

/** Whether it is the current or a disabled item, of a menu, a pager or tabs. @param {HTMLAnchorElement} link */
function isResting(link) {
  const [text, { pointerEvents, cursor }] = [oneLine(link.textContent), getComputedStyle(link)];
  const wrapper = link.parentElement;
  const item = wrapper && oneLine(wrapper.textContent) === text ? [link, wrapper] : [link];
  const isMarked = item.some((it) => it.matches(RESTING_STATE) || RESTING_CLASS.test(it.getAttribute("class") ?? ""));
  const looksDisabled = cursor === "not-allowed" || (pointerEvents === "none" && isShown(link));
  const namesThisPage = !!text && text === oneLine(document.querySelector("h1")?.textContent);
  return isMarked || looksDisabled || namesThisPage;
}

/** Of the style rules that depend on the pointer, the focus or the fragment. @type {(owner: any) => string[]} */
function stateSelectors(owner) {
  try {
    const own = /:(hover|focus|target)/.test(owner.selectorText ?? "") ? [owner.selectorText] : [];
    return [...own, ...[...((owner.styleSheet ?? owner).cssRules ?? [])].flatMap(stateSelectors)];
  } catch {
    // The rules of another origin's sheet cannot be read.
    return [];
  }
}

/** Whether style rules alone make it open a menu or a tooltip, or close what `:target` shows. @type {(link: Element, selectors: string[]) => boolean} */
function worksByStyle(link, selectors) {
  /** @type {(state: RegExp) => Element[]} */
  const styledIn = (state) =>
    selectors.flatMap((selector) => {
      const forced = selector.replace(state, `[${STAND_IN}]`);
      // A list of selectors may also match whatever the state is.
      return forced === selector ? [] : [...document.querySelectorAll(forced)].filter((it) => !it.matches(selector));
    });
  const lineage = lineageOf(link);
  lineage.forEach((it) => it.setAttribute(STAND_IN, ""));
  const [pointedAt, targeted] = [styledIn(POINTED_AT), styledIn(/:target\b/g)];
  lineage.forEach((it) => it.removeAttribute(STAND_IN));
  const opens = pointedAt.some((it) => !it.contains(link) && oneLine(it.textContent) && !isShown(it));
  return opens || (!isShown(link) && targeted.some((it) => it.id && it.contains(link)));
}

/** The first few, in the order of the page. @type {(most: number) => Suspect[]} */
function suspects(most) {
  const selectors = [...document.styleSheets].flatMap(stateSelectors);
  const firstOfEach = new Map();
  for (const link of allLinks().filter((it) => leadsNowhere(it) && !isResting(it))) {
    const key = JSON.stringify(describe(link));
    if (firstOfEach.size < most && !firstOfEach.has(key)) firstOfEach.set(key, link);
  }
  return [...firstOfEach.values()].filter((link) => !worksByStyle(link, selectors)).map(describe);
}
