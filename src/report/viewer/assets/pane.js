// One attempt: its outcome, its Gantt chart, and a turn at a time.

/**
 * The place of the turn that the address names, or else of the first.
 * @param {Story} story
 * @param {string | undefined} number
 */
function turnPlace({ turns }, number) {
  return Math.max(0, turns.findIndex((turn) => String(turn.number) === number));
}

/**
 * The number of the turn so many after this one, as far as there are any.
 * @param {Story} story
 * @param {string | undefined} number
 * @param {number} by
 */
function turnAfter(story, number, by) {
  return story.turns[Math.max(0, Math.min(story.turns.length - 1, turnPlace(story, number) + by))]?.number;
}

/**
 * The Gantt chart and the turns.
 * @param {Address} address
 * @param {Story} story
 * @param {string} key Of the address, for the turn that is shown.
 */
function storyParts(address, story, key) {
  const asked = address[key];
  const place = turnPlace(story, asked);
  /** @type {Turn | undefined} */
  const turn = story.turns[place];
  const nextImage = story.turns[place + 1]?.pages[0]?.image;
  if (nextImage) new Image().src = nextImage;

  /** @type {TurnButton} */
  const turnButton = (number, attributes, label) => {
    const state = { "data-turn": number, "aria-current": String(number === turn?.number) };
    return button({ ...attributes, ...state }, () => amend({ [key]: number }), label);
  };
  const step = (/** @type {number} */ by) => amend({ [key]: turnAfter(story, asked, by) });
  const turns = el(
    "div",
    "turns",
    turn && stepper(story.turns, turnButton, step),
    turn && el("div", "turn", turnColumns(address, turn)),
  );
  if (story.gap) turns.prepend(el("p", "gap quiet", story.gap));
  if (asked && asked !== String(turn?.number)) turns.prepend(notice(`This attempt has no turn “${asked}”.`));
  return [ganttChart(story.timeline, turnButton), turns];
}

/** @typedef {(number: number, attributes: Attributes, label?: string) => HTMLElement} TurnButton */

/**
 * @param {Turn[]} turns
 * @param {TurnButton} turnButton
 * @param {(by: number) => void} step
 */
function stepper(turns, turnButton, step) {
  const numbers = turns.map(({ number, cards }) => {
    const failed = cards.some((card) => card.kind === "failure");
    return turnButton(number, failed ? { class: "failed", title: "An action failed" } : {}, String(number));
  });
  return el(
    "nav",
    { class: "stepper", "aria-label": "Turns" },
    button({ "aria-label": "Previous turn", title: "Previous turn (←)" }, () => step(-1), "←"),
    button({ "aria-label": "Next turn", title: "Next turn (→)" }, () => step(1), "→"),
    el("span", "quiet", "Turn"),
    el("div", "numbers", numbers),
    el("span", "quiet hint", el("kbd", "", "←"), el("kbd", "", "→"), " turns ", el("kbd", "", "j"), el("kbd", "", "k"), " tasks"),
  );
}

function centreTurnNumbers() {
  for (const strip of document.querySelectorAll(".numbers")) {
    const current = strip.querySelector("[aria-current=true]");
    if (current instanceof HTMLElement) strip.scrollLeft = current.offsetLeft - strip.clientWidth / 2;
  }
}

/**
 * @param {AttemptEntry} attempt
 * @param {Loading["story"]} story Without it, the index still has the verdict and the start of the answer.
 */
function outcomePanel(attempt, story) {
  const part = (/** @type {string} */ title, /** @type {string | null} */ text, /** @type {string[]} */ more = []) =>
    el(
      "div",
      "field",
      el("h4", "", title),
      text ? el("p", { dir: "auto" }, text) : el("p", "quiet", "None"),
      more.map((line) => el("p", { class: "quiet", dir: "auto" }, line)),
    );
  const failure = attempt.failure && el("span", "tag failure-kind", failureName(attempt.failure));
  return el(
    "section",
    "panel outcome",
    el("header", "", badge(attempt.status), failure, recordTags(attempt), factList(story?.facts ?? [attempt.ending])),
    el(
      "div",
      "parts",
      story ? part("Answer", story.answer) : part("Start of the answer", attempt.answer),
      story && part("Ground truth", story.truth),
      story && part(story.judge ? `Judged by ${story.judge}` : "No verdict", story.reason, story.other_verdicts),
    ),
    story && lostFiles(story.lost_resources),
  );
}

/** @param {Story["lost_resources"]} lost */
function lostFiles(lost) {
  // An address is text, not a link: a page chose it.
  const lines = lost.map(({ url, reason }) => el("p", "quiet", `${url}: ${reason}`));
  return lost.length > 0 && el("div", "lost", el("h4", "", "Outside files that the pages went without"), lines);
}

/**
 * @param {Timeline} timeline
 * @param {TurnButton} turnButton
 */
function ganttChart({ total_ms: total, ticks, lanes }, turnButton) {
  if (lanes.length === 0) return el("div", "");
  const rows = lanes.flatMap(({ name, kind, busy, bars }) => {
    const marks = bars.map(({ turn, start_ms, end_ms, label }) => {
      // The keyboard has the turns' own buttons, which are far fewer.
      return turnButton(turn, { title: label, tabindex: -1, style: spanning(start_ms / total, end_ms / total) });
    });
    return [el("span", "label", name), el("div", `lane ${kind}`, marks), el("span", "value quiet", busy)];
  });
  const axis = ticks.map(({ at_ms, label }) => el("span", { style: `left:${percent(at_ms / total)}` }, label));
  return el("section", "panel gantt", el("h4", "", "Where the time went"), rows, el("div", "axis", axis));
}
