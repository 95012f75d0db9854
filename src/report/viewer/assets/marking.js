// The controls with which a reader marks an attempt.

/** @type {{ key: string, label: string, correct: boolean | null }[]} */
const MARK_ACTIONS = [
  { key: "c", label: "Correct", correct: true },
  { key: "w", label: "Wrong", correct: false },
  { key: "x", label: "Clear", correct: null },
];
const NOTE_KEY = "n";

/**
 * The second side has the capitals.
 * @param {string} key
 * @param {number} side
 */
function keyOnSide(key, side) {
  return side === 0 ? key : key.toUpperCase();
}

/**
 * @param {Row} row
 * @param {boolean | null} correct Null clears the mark.
 * @param {string} [note]
 */
function setMark(row, correct, note = markOf(row)?.note ?? "") {
  storeMark(row, correct === null ? null : { correct, note });
  draw();
}

/**
 * @param {Row} row
 * @param {number} side
 * @returns {[string, () => void][]}
 */
function markingKeys(row, side) {
  if (!canBeMarked(row)) return [];
  /** @type {[string, () => void][]} */
  const keys = MARK_ACTIONS.map(({ key, correct }) => [keyOnSide(key, side), () => setMark(row, correct)]);
  const startNote = () => {
    // Without a field to go to, the letters of the note would be taken for commands.
    draw(true);
    focusOn(`.pane:nth-child(${side + 1}) .marking input`);
  };
  return [...keys, [keyOnSide(NOTE_KEY, side), startNote]];
}

/**
 * @param {Row} row
 * @param {number} side
 */
function markingBar(row, side) {
  if (!canBeMarked(row)) return el("div", "marking quiet", "Only an attempt with a result can be marked.");
  const mark = markOf(row);
  const keyName = (/** @type {string} */ key) => (side === 0 ? key : `⇧${key.toUpperCase()}`);
  const buttons = MARK_ACTIONS.map(({ key, label, correct }) => {
    const state = correct === null ? { disabled: !mark } : { "aria-pressed": String(mark?.correct === correct) };
    const attributes = { class: `plain ${label.toLowerCase()}`, ...state };
    return button(attributes, () => setMark(row, correct), label, el("kbd", "", keyName(key)));
  });
  const note = el("input", {
    dir: "auto",
    "aria-label": "Note",
    placeholder: mark ? `Note (${keyName(NOTE_KEY)})` : "Mark it to add a note",
    value: mark?.note,
    disabled: !mark,
    oninput: (event) => setMark(row, mark?.correct ?? null, event.target.value),
    onkeydown: (event) => {
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) event.target.blur();
    },
  });
  return el("div", "marking", el("span", "quiet", "Your mark"), buttons, note, storageNotice());
}

/** @param {Row} row */
function markTag(row) {
  const mark = markOf(row);
  return mark && el("span", { class: `tag marked ${markName(mark)}`, title: mark.note || null }, `marked ${markName(mark)}`);
}

function storageNotice() {
  const text = "This browser does not store your marks. Download them under Marks before you reload or close this page.";
  return unstoredMarks.size > 0 && notice(text);
}
