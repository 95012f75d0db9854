// Moves the virtual clock of one frame or worker, as `advance.rs` tells it to.

/**
 * @typedef {object} Order
 * @property {number | null} [to] The date to move toward. The clock stops short for whatever needs to be waited for.
 * @property {boolean} [fires] The timers on the way fire. Otherwise it stops at the first.
 * @property {boolean} [givesUp] What is under way has had its time.
 * @property {boolean} [recalls] What was given up is waited for again.
 * @property {boolean} [isDrawn] The page has just drawn.
 */

/** A page that is never idle still gets its turn after this long, and one that waits reports this often. */
const LONGEST_TURN_MS = 200;
const MOST_ROUNDS_ALONE = 20;

const scene = IS_WORKER ? undefined : SCENE;

const { postTask: nativePostTask } = self.Scheduler.prototype;
const [nativeScheduler, nativeReport] = [self.scheduler, reportError];
/** Where scripts are off, no callback would ever run. */
const RUNS_SCRIPTS = IS_WORKER || matchMedia("(scripting: enabled)").matches;

/** Once `until` calls back, or the longest turn is over. @type {(until: (go: () => void) => void) => Promise<void>} */
const pause = (until) =>
  new NativePromise((resolve) => {
    const limit = afterRealTime(resolve, LONGEST_TURN_MS);
    until(() => (apply(TIMEOUT.cancel, globalThis, [limit]), resolve()));
  });

/** Lets all tasks run that are ready. */
const idleTurn = () => pause((go) => apply(nativePostTask, nativeScheduler, [go, { priority: "background" }]));

function firstTimer() {
  /** @type {{id: number, timer: Timer} | undefined} */
  let first;
  timers.forEach((timer, id) => {
    if (!first || (timer.due - first.timer.due || timer.order - first.timer.order) < 0) first = { id, timer };
  });
  return first;
}

/** The next date at which something happens by itself. */
const nextDue = () => ceil(startDate + min(firstTimer()?.timer.due ?? Infinity, scene?.due() ?? Infinity));

/** Takes one step toward the date, and says whether there was one to take. @type {(to: number, fires?: boolean) => boolean} */
function step(to, fires) {
  if (underway.size || hasMessaged || scene?.draw() === "needed") return false;
  const first = firstTimer();
  if (first && fires && first.timer.due <= min(pageElapsed(), to - startDate)) {
    try {
      fire(first.id, first.timer);
    } catch (error) {
      apply(nativeReport, globalThis, [error]);
    }
    return true;
  }
  const date = min(to, nextDue());
  if (date <= pageNow()) return false;
  moveClock(date);
  return true;
}

/** @param {Order} order */
async function obey({ to, fires, givesUp, recalls, isDrawn }) {
  if (isDrawn) scene?.drawn();
  if (givesUp) giveUpUnderway();
  if (recalls) overdue.forEach((wait) => wait());
  if (underway.size) await pause(whenAllDone);
  do {
    scene?.moveTo(pageElapsed());
    if (RUNS_SCRIPTS) await idleTurn();
    // A transition begins when styles are next worked out, which must not be left to the screen's own rhythm.
    scene?.moveTo(pageElapsed());
  } while (typeof to === "number" && step(to, fires));
  scene?.layOut();
  const due = nextDue();
  const isBusy = takeHasMessaged() || underway.size > 0;
  return { now: pageNow(), due: due < Infinity ? due : null, isBusy, draw: scene?.draw() || null };
}

/** A timer can stay in a dialog, until after the next order has come. @type {Promise<unknown>} */
let latestOrder = NativePromise.resolve();

/** @param {Order} order */
function advance(order) {
  const earlier = latestOrder;
  return (latestOrder = (async () => (await earlier, obey(order)))());
}

// The isolated world scrolls through a long list, which the page must be given a moment to draw.
answerTo("pass", (_, duration) => {
  (async (to) => {
    for (let round = 0; round < MOST_ROUNDS_ALONE && pageNow() < to; round++) await advance({ to, fires: true, isDrawn: true });
    apply(nativeDispatch, performance, [new NativeCustomEvent(`${SETTINGS.channel}passed`)]);
  })(pageNow() + duration);
  return "";
});
