// The keys after `#` in the address, which hold all the state of the views. A control only ever changes the address.

/** @typedef {Record<string, string | undefined>} Address */
/** @typedef {Record<string, string | number | null | undefined>} Change A key without a value is left out. */
/** @typedef {[key: string, what: string, isKnown: (value: string) => boolean]} AddressCheck */

const THEMES = ["light", "dark"];

/**
 * For the keys that mean the same in every view. Those of a task and its turns are checked where they are shown.
 * @returns {AddressCheck[]}
 */
function addressChecks() {
  /** @type {(key: string, what: string, values: string[]) => AddressCheck} */
  const oneOf = (key, what, values) => [key, what, (value) => values.includes(value)];
  return [
    oneOf("view", "view", Object.keys(VIEWS)),
    oneOf("theme", "theme", THEMES),
    oneOf("text", "way to show text", [FOLDED]),
    oneOf("sort", "column", COLUMNS.map((column) => column.key)),
    oneOf("descending", "order", ["1"]),
    ["rows", "number of rows", (value) => /^[1-9]\d*$/.test(value)],
    ...CHART_PANELS.map(({ key, charts }) => oneOf(key, "chart", charts.map((chart) => chart.title))),
    ...FILTERS.map(({ key, label, options }) => oneOf(key, label.toLowerCase(), options.map(([value]) => value))),
  ];
}

/** The address without the values that mean nothing in this report, and a complaint for each of those. */
function readAddress() {
  /** @type {Address} */
  const address = Object.fromEntries([...new URLSearchParams(location.hash.slice(1))].filter(([, value]) => value));
  const complaints = [];
  for (const [key, what, isKnown] of addressChecks()) {
    const value = address[key];
    if (value === undefined || isKnown(value)) continue;
    complaints.push(`This report has no ${what} “${value}”, so that part of the address is ignored.`);
    delete address[key];
  }
  return { address, complaints };
}

/** @param {Change} keys */
function href(keys) {
  const given = Object.entries(keys).filter(([, value]) => value != null && value !== "");
  return `#${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/**
 * The keys that follow the reader from view to view.
 * @param {Address} address
 */
function preferences({ theme, text, accuracy, cost }) {
  return { theme, text, accuracy, cost };
}

/**
 * Goes to another page, as a link does.
 * @param {string | undefined} target
 */
function visit(target) {
  if (target === undefined) return;
  history.pushState(null, "", target);
  draw();
}

/**
 * Changes the present page, which adds no step to go back over.
 * @param {Change} change
 */
function amend(change) {
  const target = href({ ...readAddress().address, ...change });
  // Browsers allow only so many changes a second, and a key that is held down would use them up.
  if (target === location.hash) return;
  history.replaceState(null, "", target);
  draw();
}
