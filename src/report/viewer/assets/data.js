// The index of the report, and how its attempts are named.
"use strict";

/** @typedef {Description & { task: TaskEntry, attempt: AttemptEntry }} Row An attempt, with the task as it had it. */

/** @type {Index} */
const INDEX = JSON.parse(document.getElementById("index")?.textContent ?? "");

/** @type {Row[]} */
const ALL_ROWS = INDEX.tasks.flatMap((task) =>
  task.attempts.map((attempt) => ({ ...task.descriptions[attempt.description], task, attempt })),
);
/** Runs with different prompts may share an id, so its rows may be of several tasks. */
const ROWS_BY_ID = Map.groupBy(ALL_ROWS, (row) => row.task.id);
/** @type {Status[]} */
const STATUSES = ["correct", "wrong", "error", "unjudged", "missing"];
/** Whether any task has several attempts, of one run or of several. */
const HAS_RIVALS = ALL_ROWS.length > INDEX.tasks.length;
const HAS_UNCOUNTED = ALL_ROWS.some(({ attempt }) => !attempt.counted);
const HAS_REPEATS = ALL_ROWS.some(({ attempt }) => attempt.number > 1 || attempt.rerun > 0);

/** @param {TaskEntry} task */
function rowsOf(task) {
  return ROWS_BY_ID.get(task.id)?.filter((row) => row.task === task) ?? [];
}

/**
 * How the address names one of a task's attempts.
 * @param {AttemptEntry} attempt
 */
function attemptKey({ run, number, rerun }) {
  return `${run + 1}.${number}${rerun > 0 ? `.${rerun}` : ""}`;
}

/**
 * @param {Row[] | undefined} rows Of one id.
 * @param {string | undefined} key
 */
function rowNamed(rows, key) {
  return rows?.find((row) => attemptKey(row.attempt) === key);
}

/**
 * Null where the run says it all.
 * @param {AttemptEntry} attempt
 */
function repeatName({ number, rerun }) {
  return HAS_REPEATS ? `attempt ${number}${rerun > 0 ? `, rerun ${rerun}` : ""}` : null;
}

/** @param {AttemptEntry} attempt */
function attemptName(attempt) {
  return [INDEX.runs[attempt.run].name, repeatName(attempt)].filter(Boolean).join(" · ");
}

/** @param {string} failure */
function failureName(failure) {
  return failure.replaceAll("_", " ");
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
