// The verdicts that a reader gives. They are work and not a view, so they lie in the browser's storage.

/** @typedef {{ correct: boolean, note: string }} Mark */

const MARK_PREFIX = "webforge mark ";
/**
 * By storage key.
 * @type {Map<string, Mark>}
 */
const storedMarks = new Map();
/**
 * The changes that the storage refused, which last as long as the page. Null is a mark that was cleared.
 * @type {Map<string, Mark | null>}
 */
const unstoredMarks = new Map();

/** @param {Row} row */
function canBeMarked({ attempt }) {
  return attempt.result_id !== null;
}

/**
 * Each mark is an item of its own, so that two tabs never overwrite each other's.
 * @param {Row} row
 */
function markKey({ task, attempt }) {
  return `${MARK_PREFIX}${INDEX.runs[attempt.run].id} ${attempt.result_id} ${attempt.number} ${attempt.rerun} ${task.id}`;
}

/** @param {Row} row */
function markOf(row) {
  const key = markKey(row);
  return (unstoredMarks.has(key) ? unstoredMarks.get(key) : storedMarks.get(key)) ?? null;
}

/** @param {Mark} mark */
function markName(mark) {
  return mark.correct ? "correct" : "wrong";
}

/**
 * @param {Row} row
 * @param {Mark | null} mark
 */
function storeMark(row, mark) {
  const key = markKey(row);
  try {
    if (mark) localStorage.setItem(key, JSON.stringify(mark));
    else localStorage.removeItem(key);
    unstoredMarks.delete(key);
  } catch {
    unstoredMarks.set(key, mark);
  }
  readMarks();
}

function readMarks() {
  storedMarks.clear();
  for (const [key, text] of storedItems()) {
    const mark = key.startsWith(MARK_PREFIX) && parseMark(text);
    if (mark) storedMarks.set(key, mark);
  }
}

/** @returns {[string, string][]} */
function storedItems() {
  try {
    return Object.entries(localStorage);
  } catch {
    // The browser refuses storage. The reader hears of it with the first mark.
    return [];
  }
}

/**
 * Any other page on disk may have written the item.
 * @param {string} text
 * @returns {Mark | null}
 */
function parseMark(text) {
  try {
    const { correct, note } = JSON.parse(text);
    return typeof correct === "boolean" && typeof note === "string" ? { correct, note } : null;
  } catch {
    return null;
  }
}
