// The list of attempts, with search, filters and sorting.

const ROWS_AT_ONCE = 100;

/**
 * @param {Address} address
 * @returns {View}
 */
function tasksView(address) {
  const rows = sortedRows(address).filter(selectedBy(address));
  const opened = address.task === undefined ? { rows: [], complaint: null } : namedRows(address);
  const lastOpened = rows.findLastIndex((row) => opened.rows.includes(row));
  const most = Math.max(Number(address.rows ?? ROWS_AT_ONCE), ROWS_AT_ONCE * Math.ceil((lastOpened + 1) / ROWS_AT_ONCE));

  const heads = COLUMNS.map((column) => columnHead(address, column));
  const body = rows.slice(0, most).map((row) => listRow(address, row, opened.rows.includes(row)));
  const table = el("table", "list", el("thead", "", el("tr", "", heads)), el("tbody", "", body));
  const more = rows.length > most && button("plain", () => amend({ rows: 3 * most }), "Show more");
  const footer = el("p", "list-end quiet", more, rows.length === 0 && "No attempt matches.");
  return {
    title: "Tasks",
    complaint: opened.complaint,
    nodes: [filterBar(address, rows), el("section", "panel flush", el("div", "scrolls", table), footer)],
    keys: { "/": () => focusOn(".filters input") },
    onArrival: () => focusOn(".list [aria-current=true] a")?.scrollIntoView({ block: "center" }),
  };
}

/**
 * Another selection or order is another list, which starts at its top.
 * @param {Change} change
 */
function changeList(change) {
  amend({ ...change, rows: null, task: null, a: null, b: null });
}

/**
 * @param {Address} address
 * @param {Row[]} rows
 */
function filterBar(address, rows) {
  const hint = "Search ids, prompts and answers";
  const search = el("input", {
    type: "search",
    dir: "auto",
    placeholder: hint,
    "aria-label": hint,
    value: address.q,
    oninput: (event) => changeList({ q: event.target.value }),
  });
  const offered = FILTERS.filter(({ options, isPointless }) => options.length > 0 && !isPointless);
  const lists = offered.map(({ key, label, all = `Any ${label.toLowerCase()}`, options }) =>
    select(label, [["", all], ...options], address[key] ?? "", (value) => changeList({ [key]: value })),
  );
  const tasks = HAS_RIVALS && ` attempts, ${counted(new Set(rows.map((row) => row.task)).size, "task")}`;
  const count = el("span", { class: "quiet count", role: "status" }, `${rows.length} of ${ALL_ROWS.length}`, tasks);
  return el("div", "filters", search, lists, count);
}

/**
 * @param {Address} address
 * @param {Column} column
 */
function columnHead({ sort, descending }, { key, title }) {
  const order = sort !== key ? "none" : descending ? "descending" : "ascending";
  const sortBy = () => changeList({ sort: key, descending: order === "ascending" ? 1 : null });
  return el("th", { class: `is-${key}`, "aria-sort": order }, button("", sortBy, title));
}

/**
 * @param {Address} address
 * @param {Row} row
 * @param {boolean} wasOpened
 */
function listRow(address, row, wasOpened) {
  const onclick = (/** @type {MouseEvent} */ event) => {
    const isOnLink = event.target instanceof HTMLAnchorElement;
    const isForAnotherTab = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (isOnLink ? isForAnotherTab : getSelection()?.isCollapsed === false) return;
    event.preventDefault();
    const rows = openedBy(address, row);
    // So that Back finds the row.
    history.replaceState(null, "", href({ ...address, ...naming(rows) }));
    visit(attemptHref(address, rows));
  };
  const cells = COLUMNS.map(({ key, show }) => el("td", `is-${key}`, show(row, address) ?? "–"));
  return el("tr", { onclick, "aria-current": wasOpened }, cells);
}
