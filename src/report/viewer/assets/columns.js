// The columns of the list, and sorting by them.

/**
 * @typedef {object} Column
 * @property {string} key
 * @property {string} title
 * @property {(row: Row) => string | number | null} rank
 * @property {(row: Row, address: Address) => Child | Child[]} show
 */

const THOUSANDS = new Intl.NumberFormat("en");
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

/** Those that any row has a value for. */
const COLUMNS = /** @type {Column[]} */ ([
  { key: "status", title: "Verdict", rank: (r) => STATUSES.indexOf(r.attempt.status), show: verdictCell },
  { key: "task", title: "Task", rank: (r) => r.task.id, show: taskCell },
  { key: "run", title: "Run", rank: (r) => (HAS_RIVALS || INDEX.runs.length > 1 ? r.attempt.run : null), show: runCell },
  { key: "level", title: "Level", rank: (r) => placeIn(INDEX.levels, r.level), show: (r) => r.level },
  { key: "domain", title: "Domain", rank: (r) => placeIn(INDEX.domains, r.domain), show: (r) => r.domain && el("bdi", "", r.domain) },
  { key: "ending", title: "Finish reason", rank: (r) => r.attempt.ending, show: (r) => r.attempt.ending },
  { key: "failure", title: "Failure", rank: (r) => r.attempt.failure, show: (r) => r.attempt.failure && failureName(r.attempt.failure) },
  { key: "turns", title: "Turns", rank: (r) => r.attempt.turns, show: (r) => r.attempt.turns?.toString() },
  { key: "seconds", title: "Seconds", rank: (r) => r.attempt.seconds, show: (r) => r.attempt.seconds?.toFixed(1) },
  { key: "tokens", title: "Tokens", rank: (r) => r.attempt.tokens || null, show: (r) => (r.attempt.tokens === null ? null : THOUSANDS.format(r.attempt.tokens)) },
]).filter((column) => ALL_ROWS.some((row) => column.rank(row) !== null));

/**
 * @param {string[]} order
 * @param {string | null} value
 */
function placeIn(order, value) {
  return value === null ? null : order.indexOf(value);
}

/** @param {Row} row */
function verdictCell(row) {
  return el("div", "tags", badge(row.attempt.status), recordTags(row.attempt), markTag(row));
}

/**
 * @param {Row} row
 * @param {Address} address
 */
function taskCell(row, address) {
  const link = el("a", { href: attemptHref(address, openedBy(address, row)) }, row.task.id);
  return [link, el("span", { class: "quiet", dir: "auto" }, row.prompt)];
}

/** @param {Row} row */
function runCell({ attempt }) {
  const repeat = repeatName(attempt);
  return [runName(attempt.run), repeat && el("span", "repeat quiet", repeat)];
}

/**
 * All rows, in the order of the address.
 * @param {Address} address
 */
function sortedRows({ sort, descending }) {
  const rank = COLUMNS.find((column) => column.key === sort)?.rank;
  return rank ? ALL_ROWS.toSorted((a, b) => compareRanks(rank(a), rank(b), descending ? -1 : 1)) : ALL_ROWS;
}

/**
 * A row without a value comes last either way.
 * @param {string | number | null} a
 * @param {string | number | null} b
 * @param {number} direction
 */
function compareRanks(a, b, direction) {
  if (a === null || b === null) return Number(a === null) - Number(b === null);
  return direction * (typeof a === "number" ? a - Number(b) : NATURAL_ORDER.compare(a, String(b)));
}
