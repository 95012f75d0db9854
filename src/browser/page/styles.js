// What the page's style sheets say about elements, beyond their present style.

/** Selects the elements that show something else while hovered. */
let hoverTriggers = "";
/** Selects the elements that get a pointer cursor only while hovered. */
let hoverPointers = "";
/** Selects at least those elements of the document's own tree that a style sheet may give text. */
let textGenerators = "";
/** The sheets that were scanned, each with its number of rules. @type {Map<CSSStyleSheet, number>} */
let scanned = new Map();

/** Another origin's sheet cannot be read. @param {CSSStyleSheet | null} sheet */
function rulesOf(sheet) {
  try {
    return sheet?.cssRules;
  } catch {
    return undefined;
  }
}

function scanStyleSheets() {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  const sizes = new Map(sheets.map((sheet) => [sheet, rulesOf(sheet)?.length ?? 0]));
  if (sizes.size === scanned.size && sheets.every((sheet) => sizes.get(sheet) === scanned.get(sheet))) return;
  scanned = sizes;
  const [triggers, pointers, generators] = [new Set(), new Set(), new Set()];
  /** @param {CSSRuleList | undefined} rules */
  const scan = (rules) => {
    if (!rules) return void generators.add("*");
    for (const rule of rules) {
      if (rule instanceof CSSImportRule) scan(rulesOf(rule.styleSheet));
      if (rule instanceof CSSStyleRule) {
        for (const trigger of triggersIn(rule)) triggers.add(trigger);
        for (const pointer of pointersIn(rule)) pointers.add(pointer);
        if (givesText(rule)) generators.add(generatorOf(rule));
      }
      if ("cssRules" in rule) scan(/** @type {CSSRuleList} */ (rule.cssRules));
    }
  };
  for (const sheet of sheets) scan(rulesOf(sheet));
  hoverTriggers = [...triggers].join(",");
  hoverPointers = [...pointers].join(",");
  textGenerators = generators.has("*") ? "*" : generators.size ? `:is(${[...generators].join(",")})` : "";
}

/** @param {CSSStyleRule} rule */
function triggersIn(rule) {
  if (!rule.selectorText.includes(":hover")) return [];
  const { display, visibility, opacity } = rule.style;
  if (!((display && display !== "none") || visibility === "visible" || opacity === "1")) return [];
  const triggers = [...rule.selectorText.matchAll(/([^,]+?):hover[\s>+~]+[^\s,]/g)].map(([, trigger]) => trigger);
  return triggers.filter((trigger) => CSS.supports(`selector(${trigger})`));
}

/** @param {CSSStyleRule} rule */
function pointersIn({ selectorText, style }) {
  if (!selectorText.includes(":hover") || style.cursor !== "pointer") return [];
  const subjects = [...selectorText.matchAll(/([^,]+):hover(?=,|$)/g)].map(([, subject]) => subject);
  return subjects.filter((subject) => CSS.supports(`selector(${subject})`));
}

/** @param {Element} element */
const pointsOnHover = (element) => !!hoverPointers && element.matches(hoverPointers);

/** Most such rules draw a shape or an icon. @param {CSSStyleRule} rule */
const givesText = ({ style }) => !!style.content && !/^(""|none|normal|"[\uE000-\uF8FF]")$/.test(style.content);

/** A nested rule's selector means nothing on its own. @param {CSSStyleRule} rule */
function generatorOf({ selectorText }) {
  return /&|:scope/.test(selectorText) ? "*" : selectorText.replace(/::(before|after)/g, ":is(*)");
}

/** @param {Element} element */
const revealsOnHover = (element) => !!hoverTriggers && element.matches(hoverTriggers);

/** Asking for the style of `::before` and `::after` is the dearest part of reading an element. @param {Element} element */
const mayGenerateText = (element) => knownShadows.size > 0 || (!!textGenerators && element.matches(textGenerators));
