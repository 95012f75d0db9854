// The list of attempts, with search, filters and sorting. Its state is the address's.

/** @typedef {{ task: TaskEntry, attempt: AttemptEntry }} Listed */
/**
 * @typedef {object} ListColumn
 * @property {string} key
 * @property {string} title
 * @property {(row: Listed) => string | number | null} rank
 * @property {(row: Listed) => Child | Child[]} show
 */

const ROWS_AT_ONCE = 100;
/** A value of the verdict filter: tasks that were solved in one attempt and failed in another. */
const MIXED = "mixed";
const ALL_ROWS = INDEX.tasks.flatMap((task) => task.attempts.map((attempt) => ({ task, attempt })));
const HAS_REPEATS = ALL_ROWS.some(({ attempt }) => attempt.number > 1);
const NATURAL_ORDER = new Intl.Collator("en", { numeric: true });

/** @param {AttemptEntry} attempt */
function repeatSuffix(attempt) {
  return HAS_REPEATS ? ` · attempt ${attempt.number}` : "";
}

/** @returns {ListColumn[]} Those that any row has a value for. */
function listColumns() {
  const placeIn = (/** @type {string[]} */ order, /** @type {string | null} */ value) =>
    value === null ? null : order.indexOf(value);
  const hasRivals = ALL_ROWS.length > INDEX.tasks.length || INDEX.runs.length > 1;
  /** @type {ListColumn[]} */
  const columns = [
    { key: "status", title: "Verdict", rank: (r) => STATUSES.indexOf(r.attempt.status), show: (r) => badge(r.attempt.status) },
    { key: "task", title: "Task", rank: (r) => r.task.id, show: taskCell },
    {
      key: "run",
      title: "Run",
      rank: (r) => (hasRivals ? r.attempt.run : null),
      show: (r) => runName(r.attempt.run, repeatSuffix(r.attempt)),
    },
    { key: "level", title: "Level", rank: (r) => placeIn(INDEX.levels, r.task.level), show: (r) => r.task.level },
    { key: "domain", title: "Domain", rank: (r) => placeIn(INDEX.domains, r.task.domain), show: (r) => r.task.domain },
    { key: "ending", title: "Finish reason", rank: (r) => r.attempt.ending, show: (r) => r.attempt.ending },
    { key: "turns", title: "Turns", rank: (r) => r.attempt.turns, show: (r) => r.attempt.turns?.toString() },
    { key: "seconds", title: "Seconds", rank: (r) => r.attempt.seconds, show: (r) => r.attempt.seconds?.toFixed(1) },
    { key: "tokens", title: "Tokens", rank: (r) => r.attempt.tokens || null, show: (r) => r.attempt.tokens?.toLocaleString("en") },
  ];
  return columns.filter((column) => ALL_ROWS.some((row) => column.rank(row) !== null));
}

/** @param {Listed} row */
function taskCell(row) {
  return [el("a", { href: attemptHref(row) }, row.task.id), el("span", { class: "quiet", dir: "auto" }, row.task.prompt)];
}

/**
 * It keeps the list's filters, so that the attempt's neighbours are those of the list.
 * @param {Listed} row
 */
function attemptHref({ task, attempt }) {
  return href({ ...here(), view: "attempt", task: task.id, a: attemptKey(attempt), turn: null, turn_b: null });
}

/** The rows that the address selects, in its order. */
function listedRows() {
  const { q = "", status, level, domain, ending, run, sort, descending } = here();
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (/** @type {TaskEntry} */ task, /** @type {Status} */ wanted) =>
    task.attempts.some((attempt) => attempt.status === wanted);
  const rows = ALL_ROWS.filter(({ task, attempt }) => {
    const text = words.length > 0 ? `${task.id} ${task.prompt} ${attempt.answer ?? ""}`.toLowerCase() : "";
    return (
      (!status || (status === MIXED ? has(task, "correct") && has(task, "wrong") : attempt.status === status)) &&
      (!level || task.level === level) &&
      (!domain || task.domain === domain) &&
      (!ending || attempt.ending === ending) &&
      (!run || attempt.run + 1 === Number(run)) &&
      words.every((word) => text.includes(word))
    );
  });
  const rank = listColumns().find((column) => column.key === sort)?.rank;
  return rank ? rows.sort((a, b) => compareRanks(rank(a), rank(b), descending ? -1 : 1)) : rows;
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

/** @returns {View} */
function tasksView() {
  const columns = listColumns();
  const [body, footer] = [el("tbody", ""), el("p", "list-end quiet")];
  const count = el("span", { class: "quiet count", role: "status" });
  const heads = columns.map(({ key, title }) => {
    const sortBy = () => change({ sort: key, descending: here().sort === key && !here().descending ? 1 : null });
    return el("th", `is-${key}`, button("", sortBy, title));
  });

  const draw = (/** @type {number} */ most) => {
    const rows = listedRows();
    const { sort, descending } = here();
    const order = descending ? "descending" : "ascending";
    heads.forEach((head, place) => head.setAttribute("aria-sort", columns[place].key === sort ? order : "none"));
    count.textContent = `${rows.length} of ${ALL_ROWS.length}`;
    fill(body, rows.slice(0, most).map((row) => listRow(row, columns)));
    const more = rows.length > most && button("plain", () => draw(3 * most), "Show more");
    fill(footer, [more, rows.length === 0 && "No attempt matches."]);
  };
  const change = (/** @type {Place} */ place) => {
    remember(place);
    draw(ROWS_AT_ONCE);
  };
  draw(ROWS_AT_ONCE);

  const hint = "Search ids, prompts and answers";
  const search = el("input", { type: "search", placeholder: hint, "aria-label": hint, value: here().q });
  search.addEventListener("input", () => change({ q: search.value }));
  const table = el("table", "list", el("thead", "", el("tr", "", heads)), body);
  return {
    title: "Tasks",
    nodes: [el("div", "filters", search, listFilters(change), count), el("section", "panel flush", el("div", "scrolls", table), footer)],
    keys: { "/": () => search.focus() },
  };
}

/** @param {(place: Place) => void} change */
function listFilters(change) {
  const same = (/** @type {Iterable<string>} */ values) => [...new Set(values)].map((value) => [value, value]);
  const mixed = ALL_ROWS.length > INDEX.tasks.length ? [[MIXED, "both correct and wrong"]] : [];
  /** @type {[string, string, string[][]][]} */
  const filters = [
    ["status", "Verdict", [...same(STATUSES), ...mixed]],
    ["run", "Run", INDEX.runs.length > 1 ? INDEX.runs.map((run, place) => [String(place + 1), run.name]) : []],
    ["level", "Level", same(INDEX.levels)],
    ["domain", "Domain", same(INDEX.domains)],
    ["ending", "Finish reason", same(ALL_ROWS.map(({ attempt }) => attempt.ending).sort())],
  ];
  return filters
    .filter(([, , options]) => options.length > 0)
    .map(([key, label, options]) => {
      const all = ["", `Any ${label.toLowerCase()}`];
      return select(label, [all, ...options], here()[key] ?? "", (value) => change({ [key]: value }));
    });
}

/**
 * @param {Listed} row
 * @param {ListColumn[]} columns
 */
function listRow(row, columns) {
  const node = el("tr", "", columns.map(({ key, show }) => el("td", `is-${key}`, show(row) ?? "–")));
  node.addEventListener("click", (event) => {
    const isSelecting = getSelection()?.isCollapsed === false;
    if (!(event.target instanceof HTMLAnchorElement) && !isSelecting) location.hash = attemptHref(row);
  });
  return node;
}
