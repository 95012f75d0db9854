// The overview: each run's headline, the charts and the tables.

/** Each with the key of the address that names its chosen chart. */
const CHART_PANELS = [
  { key: "accuracy", title: "Accuracy", subtitle: "in percent, with 95% intervals", charts: INDEX.accuracy_charts },
  { key: "cost", title: "Cost of a task", subtitle: "mean over finished attempts", charts: INDEX.cost_charts },
];

/**
 * @param {Address} address
 * @returns {View}
 */
function overviewView(address) {
  return {
    title: "Overview",
    nodes: [
      INDEX.warnings.length > 0 && el("ul", "warnings", INDEX.warnings.map((text) => el("li", "", withCode(text)))),
      el("div", "headlines", INDEX.runs.map((run, place) => headline(address, run, place))),
      INDEX.comparisons.length > 0 && el("section", "panel", INDEX.comparisons.map((each) => comparisonSummary(address, each))),
      el("div", "charts", CHART_PANELS.map((panel) => chartPanel(address, panel))),
      ...INDEX.tables.map(tablePanel),
    ],
  };
}

/**
 * @param {Address} address
 * @param {Headline} run
 * @param {number} place
 */
function headline(address, run, place) {
  const [figure, count, interval] = run.accuracy;
  const present = STATUSES.filter((status) => run.counts[status] > 0);
  const link = (/** @type {Status} */ status) => {
    const list = runListHref(address, place, { status, counted: HAS_UNCOUNTED ? "yes" : null });
    return el("a", { class: status, href: list }, `${run.counts[status]} ${status}`);
  };
  return el(
    "section",
    "panel headline",
    el("h2", "", runName(place), run.running && el("span", "tag running", "running")),
    el("p", "quiet", run.about),
    el("p", "figure", el("b", "", `${figure}%`), el("span", "quiet", `${count} · 95% interval ${interval}`)),
    run.corrections.length > 0 && el("ul", "corrections", run.corrections.map((text) => el("li", "", text))),
    el("div", "shares", present.map((status) => el("i", { class: status, style: `flex:${run.shares[status]}` }))),
    el("p", "counts", present.map(link)),
    el("p", "means", run.facts.map(([what, value]) => el("span", "quiet", el("b", "", value), ` ${what}`))),
  );
}

/**
 * @param {Address} address
 * @param {Comparison} comparison
 */
function comparisonSummary(address, comparison) {
  const link = (/** @type {Flip} */ { key, better, pairs }) =>
    el("a", { href: href({ ...preferences(address), view: "tasks", flip: key }) }, runName(better), ` did better on ${pairs.size}`);
  const flips = FLIPS.filter((flip) => flip.comparison === comparison);
  return el("div", "comparison", el("p", "", comparison.conclusion), flips.map(link));
}

/**
 * Shows one of the charts at a time.
 * @param {Address} address
 * @param {typeof CHART_PANELS[number]} panel
 */
function chartPanel(address, { key, title, subtitle, charts }) {
  if (charts.length === 0) return null;
  const shown = charts.find((chart) => chart.title === address[key]) ?? charts[0];
  const tabs = charts.map((chart) =>
    button({ "aria-pressed": String(chart === shown) }, () => amend({ [key]: chart.title }), chart.title),
  );
  const heading = el("div", "", el("h2", "", title), el("p", "quiet", subtitle));
  const legend = INDEX.runs.length > 1 && el("p", "legend", INDEX.runs.map((_, run) => runName(run)));
  return el("section", "panel", el("header", "", heading, el("div", "tabs", tabs)), el("div", "chart", chartRows(shown)), legend);
}

/** @param {Chart} chart */
function chartRows(chart) {
  const rows = chart.bands.map(({ label, marks }) =>
    el("div", "band", el("span", { class: "label", style: `grid-row:span ${marks.length}` }, label), marks.flatMap(chartMark)),
  );
  const tick = (/** @type {number} */ at) => el("span", { style: `left:${at}%` }, String(at));
  const isAccuracy = chart.bands[0].marks[0].interval !== null;
  return [...rows, isAccuracy && el("div", "axis", [0, 25, 50, 75, 100].map(tick))];
}

/** @param {ChartMark} mark */
function chartMark({ run, span, interval, text }) {
  const title = `${INDEX.runs[run].name}: ${text.join("  ")}`;
  const track = el(
    "div",
    { class: `track ${runColour(run)} ${interval ? "scaled" : ""}`, title, role: "img", "aria-label": title },
    interval && el("i", { class: "interval", style: spanning(...interval) }),
    el("i", { class: interval ? "point" : "bar", style: spanning(...span) }),
  );
  return [track, el("span", "value", text[0], text.length > 1 && el("small", "", text[1]))];
}

/** @param {Index["tables"][number]} table */
function tablePanel({ title, grids, notes }) {
  const footer = notes.map((note) => el("p", "footnote", withCode(note)));
  return el("section", "panel", el("h2", "", title), grids.map(tableGrid), footer);
}

/** @param {Grid} grid */
function tableGrid({ stubs, groups, rows }) {
  const columns = groups.flatMap(([, members]) => members);
  const side = (/** @type {number} */ column) => (columns[column][1] ? "words" : "");
  const groupTitles =
    groups.some(([title]) => title) &&
    el(
      "tr",
      "groups",
      el("td", { colspan: stubs.length }),
      groups.map(([title, members]) => el("th", { colspan: members.length }, title && el("span", "", title))),
    );
  const titles = el(
    "tr",
    "",
    stubs.map((stub) => el("th", "words", stub)),
    columns.map(([title], column) => el("th", side(column), title)),
  );
  const body = rows.map(([labels, cells]) =>
    el(
      "tr",
      "",
      labels.map((label) => el("th", { class: "words", scope: "row" }, label)),
      cells.map(([figure, ...rest], column) => el("td", side(column), figure, rest.map((part) => el("small", "", part)))),
    ),
  );
  const attributes = { class: "figures", style: `--columns:${stubs.length + columns.length}` };
  return el("div", "scrolls", el("table", attributes, el("thead", "", groupTitles, titles), el("tbody", "", body)));
}
