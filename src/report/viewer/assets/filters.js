// Which attempts the address selects.

/**
 * @typedef {object} Filter
 * @property {string} key In the address.
 * @property {string} label
 * @property {string} [all] The name of the option that keeps every row, if "Any" and the label would mislead.
 * @property {string[][]} options Pairs of value and text.
 * @property {(row: Row, value: string, address: Address) => boolean} keeps
 * @property {boolean} [isPointless] It is understood, but not offered.
 */

/** A value of the verdict filter: tasks that were solved in one attempt and failed in another. */
const MIXED = "mixed";
/** A value of the filters of corrections and marks. */
const ANY = "any";
const UNMARKED = "none";

/** @type {Filter[]} */
const FILTERS = [
  {
    key: "status",
    label: "Verdict",
    options: [...optionsOf(STATUSES), ...(HAS_RIVALS ? [[MIXED, "both correct and wrong"]] : [])],
    keeps: (row, value, { run }) => (value === MIXED ? isMixed(row, run) : row.attempt.status === value),
  },
  {
    key: "run",
    label: "Run",
    options: INDEX.runs.map((run, place) => [String(place + 1), run.name]),
    keeps: (row, value) => isOfRun(row.attempt, value),
    isPointless: INDEX.runs.length === 1,
  },
  {
    key: "flip",
    label: "Comparison",
    options: FLIPS.map(({ key, better, worse }) => [key, `${INDEX.runs[better].name} did better than ${INDEX.runs[worse].name}`]),
    keeps: (row, _, address) => flippedPair(address, row)?.includes(row) ?? false,
  },
  { key: "level", label: "Level", options: optionsOf(INDEX.levels), keeps: (row, value) => row.level === value },
  { key: "domain", label: "Domain", options: optionsOf(INDEX.domains), keeps: (row, value) => row.domain === value },
  {
    key: "ending",
    label: "Finish reason",
    options: optionsOf(valuesOf((attempt) => attempt.ending)),
    keeps: (row, value) => row.attempt.ending === value,
  },
  {
    key: "failure",
    label: "Failure",
    options: optionsOf(valuesOf((attempt) => attempt.failure ?? []), failureName),
    keeps: (row, value) => row.attempt.failure === value,
  },
  {
    key: "correction",
    label: "Correction",
    all: "Corrected or not",
    options: [[ANY, "corrected"], ...optionsOf(valuesOf((attempt) => attempt.corrections))],
    keeps: ({ attempt }, value) => attempt.corrections.some((word) => value === ANY || word === value),
    isPointless: ALL_ROWS.every(({ attempt }) => attempt.corrections.length === 0),
  },
  {
    key: "counted",
    label: "Counting",
    all: "Counted or not",
    options: [["yes", "counted"], ["no", "not counted"]],
    keeps: (row, value) => row.attempt.counted === (value === "yes"),
    isPointless: !HAS_UNCOUNTED,
  },
  {
    key: "mark",
    label: "Mark",
    all: "Marked or not",
    options: [[ANY, "marked"], ["correct", "marked correct"], ["wrong", "marked wrong"], [UNMARKED, "not yet marked"]],
    keeps: (row, value) => {
      const mark = markOf(row);
      return mark ? value === ANY || value === markName(mark) : value === UNMARKED && canBeMarked(row);
    },
  },
];

/**
 * @param {string[]} values
 * @param {(value: string) => string} [name]
 */
function optionsOf(values, name = (value) => value) {
  return [...new Set(values)].map((value) => [value, name(value)]);
}

/** @param {(attempt: AttemptEntry) => string | string[]} of */
function valuesOf(of) {
  return ALL_ROWS.flatMap((row) => of(row.attempt)).sort();
}

/**
 * @param {AttemptEntry} attempt
 * @param {string} run As in the address.
 */
function isOfRun(attempt, run) {
  return String(attempt.run + 1) === run;
}

/**
 * @param {Row} row
 * @param {string | undefined} run The only one to look at.
 */
function isMixed({ task, attempt }, run) {
  const statuses = task.attempts.filter((each) => each.counted && (!run || isOfRun(each, run))).map((each) => each.status);
  return attempt.counted && statuses.includes("correct") && statuses.includes("wrong");
}

/**
 * @param {Address} address
 * @returns {(row: Row) => boolean}
 */
function selectedBy(address) {
  const words = (address.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (/** @type {Row} */ { task, prompt, attempt }) => {
    const text = `${task.id} ${prompt} ${attempt.answer ?? ""}`.toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const chosen = FILTERS.filter(({ key }) => address[key]);
  return (row) => chosen.every(({ key, keeps }) => keeps(row, address[key] ?? "", address)) && (words.length === 0 || hasWords(row));
}

/**
 * To the list of one run's attempts.
 * @param {Address} address
 * @param {number} run
 * @param {Change} filters
 */
function runListHref(address, run, filters) {
  return href({ ...preferences(address), view: "tasks", ...filters, run: INDEX.runs.length > 1 ? run + 1 : null });
}
