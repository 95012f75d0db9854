// The page from which each run's marks are downloaded, as the CSV that `webforge judge --labels` reads.

/** @typedef {Row & { mark: Mark }} MarkedRow */

/** @returns {MarkedRow[]} */
function markedRows() {
  return ALL_ROWS.flatMap((row) => {
    const mark = markOf(row);
    return mark ? { ...row, mark } : [];
  });
}

/**
 * @param {Address} address
 * @returns {View}
 */
function marksView(address) {
  const byRun = Map.groupBy(markedRows(), (row) => row.attempt.run);
  const [correct, wrong] = MARK_ACTIONS.map(({ key }) => el("kbd", "", key));
  const help = ["Open an attempt, and press ", correct, " if it is correct or ", wrong, " if it is wrong. "];
  const effect = "Marks stay in this browser, and change no figure until you download them and run the command.";
  return {
    title: "Marks",
    nodes: [el("p", "quiet", help, effect), ...INDEX.runs.map((_, run) => labelsPanel(address, run, byRun.get(run) ?? [])), storageNotice()],
  };
}

/**
 * @param {Address} address
 * @param {number} run
 * @param {MarkedRow[]} rows
 */
function labelsPanel(address, run, rows) {
  const heading = el("h2", "", runName(run));
  if (rows.length === 0) return el("section", "panel labels", heading, el("p", "quiet", "No attempt is marked."));
  const file = labelsFile(run);
  const list = el("a", { href: runListHref(address, run, { mark: ANY }) }, counted(rows.length, "mark"));
  return el(
    "section",
    "panel labels",
    heading,
    el("p", "", list),
    el(
      "p",
      "download",
      button("plain", () => download(file, labelsCsv(rows)), "Download CSV"),
      el("code", "", `webforge judge --output-dir ${INDEX.runs[run].folder ?? "RUN"} --labels ${file}`),
    ),
  );
}

/**
 * A name that needs no quotes in a command, and that no other run of the report has.
 * @param {number} run
 */
function labelsFile(run) {
  const words = INDEX.runs[run].name.slice(0, 80).match(/[a-z0-9]+/gi) ?? [];
  return `${["labels", ...(INDEX.runs.length > 1 ? [run + 1] : []), ...words].join("-")}.csv`;
}

/** @param {MarkedRow[]} rows */
function labelsCsv(rows) {
  const lines = [
    ["task_id", "attempt", "correct", "note", "rerun"],
    ...rows.map(({ task, attempt, mark }) => [task.id, attempt.number, mark.correct, mark.note, attempt.rerun].map(String)),
  ];
  const line = (/** @type {string[]} */ cells) => `${cells.map(csvCell).join(",")}\r\n`;
  // Without the byte order mark, Excel does not take it for UTF-8.
  return `\uFEFF${lines.map(line).join("")}`;
}

/**
 * Formulas are told as by `spreadsheet_text` on the Rust side.
 * @param {string} text
 */
function csvCell(text) {
  const isNegativeNumber = /^-[\d.e+-]+$/i.test(text) && Number.isFinite(Number(text)) && Number(text) < 0;
  const isFormula = /^[\t\r]|^\p{White_Space}*[=+\-@＝＋－＠]/u.test(text) && !isNegativeNumber;
  const cell = isFormula ? `'${text}` : text;
  // Some spreadsheets split at semicolons and tabs, which would start a new cell within this one.
  return /[",;\t\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell;
}

/**
 * @param {string} name
 * @param {string} text
 */
function download(name, text) {
  // The URL is never revoked, since nothing says when the browser has read it.
  el("a", { download: name, href: URL.createObjectURL(new Blob([text], { type: "text/csv;charset=utf-8" })) }).click();
}
