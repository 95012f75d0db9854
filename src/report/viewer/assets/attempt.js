// A task's page: one attempt, or two side by side.

/** @type {WeakMap<Element, (story: Story) => void>} */
const awaitedStories = new WeakMap();

/**
 * Each attempt's file calls this.
 * @param {Story} story
 */
function storyLoaded(story) {
  if (document.currentScript) awaitedStories.get(document.currentScript)?.(story);
}

/**
 * @param {AttemptEntry} attempt
 * @returns {Promise<Story>}
 */
function loadStory({ file }) {
  return new Promise((resolve, reject) => {
    const script = el("script", { src: file });
    awaitedStories.set(script, resolve);
    const settle = () => {
      script.remove();
      // Does nothing once the file has called back.
      reject(new Error(`${file} cannot be loaded. Reload this page, or run webforge report again.`));
    };
    script.addEventListener("load", settle);
    script.addEventListener("error", settle);
    document.head.append(script);
  });
}

/** @returns {Promise<View>} */
async function attemptView() {
  const { task: id, a, b } = here();
  const namesakes = TASKS.get(id) ?? [];
  const task = namesakes.find(({ attempts }) => attempts.some((attempt) => attemptKey(attempt) === a)) ?? namesakes[0];
  if (!task) throw new Error("This report has no such task.");
  const named = (/** @type {string} */ key) => task.attempts.find((attempt) => attemptKey(attempt) === key);
  const [first, second] = [named(a) ?? task.attempts[0], named(b)];
  const attempts = second ? [first, second] : [first];
  const stories = await Promise.all(attempts.map(loadStory));

  const panes = stories.map((story, side) => storyPane(story, side === 0 ? "turn" : "turn_b"));
  const sides = panes.map((pane, side) => el("div", "pane", attemptChoice(task, attempts, side), pane.nodes));
  const links = neighbourLinks(task, first);
  const tags = [task.level && `Level ${task.level}`, task.domain].map((tag) => tag && el("span", "tag", tag));
  const stepAll = (/** @type {number} */ by) => () => panes.forEach((pane) => pane.step(by));
  return {
    title: task.id,
    nodes: [
      el("header", "task", el("h1", "", task.id), tags, el("nav", "", Object.values(links))),
      ...[...new Set(stories.map(({ prompt }) => prompt))].map((prompt) => el("p", { class: "prompt", dir: "auto" }, prompt)),
      el("div", second ? "panes two" : "panes", sides),
    ],
    keys: {
      ArrowLeft: stepAll(-1),
      ArrowRight: stepAll(1),
      Home: stepAll(-Infinity),
      End: stepAll(Infinity),
      k: () => links.previous.click(),
      j: () => links.next.click(),
      Escape: () => links.list.click(),
    },
  };
}

/**
 * To the list, and to the rows before and after this one in it.
 * @param {TaskEntry} task
 * @param {AttemptEntry} attempt
 */
function neighbourLinks(task, attempt) {
  const isSideBySide = Boolean(here().b);
  const rows = listedRows().filter((row) => !isSideBySide || attemptKey(row.attempt) === attemptKey(attempt));
  const place = rows.findIndex((row) => row.task === task && row.attempt === attempt);
  const link = (/** @type {string} */ text, /** @type {string} */ key, /** @type {string | undefined} */ to) =>
    el("a", { class: "plain", href: to, title: `Key: ${key}` }, text);
  const neighbour = (/** @type {number} */ by) => (place >= 0 && rows[place + by] ? attemptHref(rows[place + by]) : undefined);
  const list = href({ ...here(), view: "tasks", task: null, a: null, b: null, turn: null, turn_b: null });
  return {
    list: link("All tasks", "Esc", list),
    previous: link("Previous", "k", neighbour(-1)),
    next: link("Next", "j", neighbour(1)),
  };
}

/**
 * Which attempt a side shows, and whether there is a second side.
 * @param {TaskEntry} task
 * @param {AttemptEntry[]} shown
 * @param {number} side
 */
function attemptChoice(task, shown, side) {
  const attempt = shown[side];
  const name = runName(attempt.run, repeatSuffix(attempt));
  const others = task.attempts.filter((other) => !shown.includes(other));
  const options = others.map((other) => [
    attemptKey(other),
    `${INDEX.runs[other.run].name}${repeatSuffix(other)}: ${other.status}`,
  ]);
  const choose = (/** @type {string} */ label, /** @type {string} */ key) =>
    others.length > 0 &&
    select(label, [["", `${label}…`], ...options], "", (value) => (location.hash = href({ ...here(), [key]: value })));
  if (shown.length === 1) return el("header", "choice", name, choose("Compare with", "b"));
  const alone = href({ ...here(), a: attemptKey(shown[1 - side]), b: null, turn: null, turn_b: null });
  return el("header", "choice", name, choose("Switch to", side === 0 ? "a" : "b"), el("a", { class: "plain", href: alone }, "Close"));
}
