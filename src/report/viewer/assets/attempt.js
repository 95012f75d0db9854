// A task's page: one attempt, or two side by side.

/**
 * The attempts that the address names. If it names one that does not exist, there are none.
 * @param {Address} address
 * @returns {{ rows: Row[], complaint: string | null }}
 */
function namedRows({ task: id = "", a, b }) {
  const namesakes = ROWS_BY_ID.get(id);
  if (!namesakes) return { rows: [], complaint: `This report has no task “${id}”.` };
  const first = a ? rowNamed(namesakes, a) : namesakes[0];
  const second = first && rowNamed(rowsOf(first.task), b);
  if (!first || (b && !second)) return { rows: [], complaint: `Task ${id} has no attempt “${first ? b : a}” in this report.` };
  return { rows: second ? [first, second] : [first], complaint: null };
}

/**
 * @param {Address} address
 * @returns {View}
 */
function attemptView(address) {
  const { rows, complaint } = namedRows(address);
  if (complaint) return { title: "Not found", complaint, nodes: [otherAttempts(address)] };
  const stories = loadStories(rows);
  const links = neighbours(address, rows);
  const stepAll = (/** @type {number} */ by) => () =>
    whenLoaded(() => {
      const now = readAddress().address;
      const turns = stories.map(({ story }, side) => [SIDES[side].turn, story && turnAfter(story, now[SIDES[side].turn], by)]);
      amend(Object.fromEntries(turns));
    });
  const isLoading = stories.some(({ story }) => story === undefined);
  return {
    title: rows[0].task.id,
    subject: href(naming(rows)),
    awaited: isLoading ? Promise.all(stories.map(({ settled }) => settled)) : undefined,
    nodes: attemptPage(address, rows, stories.map(({ story }) => story), links),
    keys: {
      ArrowLeft: stepAll(-1),
      ArrowRight: stepAll(1),
      Home: stepAll(-Infinity),
      End: stepAll(Infinity),
      k: () => visit(links.previous),
      j: () => visit(links.next),
      Escape: () => visit(links.list),
      ...Object.fromEntries(rows.flatMap(markingKeys)),
    },
    onDrawn: centreTurnNumbers,
  };
}

/**
 * The ways on from an address that names no attempt.
 * @param {Address} address
 */
function otherAttempts(address) {
  const rows = ROWS_BY_ID.get(address.task ?? "") ?? [];
  const list = el("a", { href: href({ ...preferences(address), view: "tasks" }) }, "All tasks");
  return el("p", "attempts", rows.map((row) => el("a", { href: attemptHref(address, [row]) }, attemptName(row.attempt))), list);
}

/**
 * @param {Address} address
 * @param {Row[]} rows
 * @param {Loading["story"][]} stories
 * @param {ReturnType<typeof neighbours>} links
 */
function attemptPage(address, rows, stories, links) {
  const prompts = rows.map((row, side) => el("p", { class: "prompt", dir: "auto" }, stories[side]?.prompt ?? row.prompt));
  const tags = rows.map(({ level, domain }) => [level && `Level ${level}`, domain].flatMap((tag) => (tag ? el("bdi", "tag", tag) : [])));
  // What the sides have in common is shown once, above both.
  const sharePrompt = prompts.every((prompt) => prompt.isEqualNode(prompts[0]));
  const shareTags = rows.every(({ level, domain }) => level === rows[0].level && domain === rows[0].domain);

  const panes = rows.map((row, side) => {
    const story = stories[side];
    const own = [!shareTags && el("div", "tags", tags[side]), !sharePrompt && prompts[side]].filter(Boolean);
    return el(
      "div",
      "pane",
      attemptChoice(address, rows, side),
      own.length > 0 && el("div", "description", own),
      outcomePanel(row.attempt, story),
      markingBar(row, side),
      story && storyParts(address, story, SIDES[side].turn),
      story === null && missingStory(row.attempt),
    );
  });
  const link = (/** @type {string} */ text, /** @type {string} */ key, /** @type {string | undefined} */ to) =>
    el("a", { class: "plain", href: to, title: `Key: ${key}` }, text);
  const nav = el("nav", "", link("All tasks", "Esc", links.list), link("Previous", "k", links.previous), link("Next", "j", links.next));
  const parts = Math.max(...panes.map((pane) => pane.childElementCount));
  return [
    el("header", "task", el("h1", "", rows[0].task.id), shareTags && tags[0], nav),
    sharePrompt && prompts[0],
    el("div", { class: rows.length > 1 ? "panes two" : "panes", style: `--parts:${parts}` }, panes),
  ];
}

/**
 * Which attempt a side shows, and whether there is a second side.
 * @param {Address} address
 * @param {Row[]} shown
 * @param {number} side
 */
function attemptChoice(address, shown, side) {
  const { task, attempt } = shown[side];
  const name = runName(attempt.run, attemptName(attempt));
  const options = rowsOf(task)
    .filter((row) => !shown.includes(row))
    .map(({ attempt }) => [attemptKey(attempt), `${attemptName(attempt)}: ${attempt.status}${attempt.counted ? "" : ", not counted"}`]);
  const choose = (/** @type {string} */ label, /** @type {typeof SIDES[number]} */ keys) =>
    options.length > 0 &&
    select(label, [["", `${label}…`], ...options], "", (value) => visit(href({ ...address, [keys.attempt]: value, [keys.turn]: null })));
  if (shown.length === 1) return el("header", "choice", name, choose("Compare with", SIDES[1]));
  const other = 1 - side;
  const alone = href({ ...address, ...naming([shown[other]]), turn: address[SIDES[other].turn] });
  return el("header", "choice", name, choose("Switch to", SIDES[side]), el("a", { class: "plain", href: alone }, "Close"));
}
