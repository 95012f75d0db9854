// Moves the virtual clock of one frame or worker, as `advance.rs` tells it to.

/**
 * @typedef {object} Order
 * @property {number} at The date to move to.
 * @property {boolean} [fires] The timers that are due by then may fire.
 * @property {boolean} [givesUp] What is under way has had its time.
 * @property {boolean} [recalls] What was given up is waited for again.
 * @property {boolean} [isDrawn] The page has just drawn.
 */

/** A page that is never idle still gets its turn after this long, and one that waits reports this often. */
const LONGEST_TURN_MS = 200;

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

/** @param {Order} order */
async function obey({ at, fires, givesUp, recalls, isDrawn }) {
  moveClock(at);
  if (isDrawn) scene?.drawn();
  scene?.moveTo(pageElapsed());
  if (givesUp) giveUpUnderway();
  if (recalls) overdue.forEach((wait) => wait());
  if (underway.size && RUNS_SCRIPTS) await pause(whenAllDone);
  while (RUNS_SCRIPTS) {
    await idleTurn();
    // A transition begins when styles are next worked out, which must not be left to the screen's own rhythm.
    scene?.moveTo(pageElapsed());
    const first = firstTimer();
    if (!fires || !first || first.timer.due > at - startDate || underway.size || scene?.draw() === "needed") break;
    try {
      fire(first.id, first.timer);
    } catch (error) {
      apply(nativeReport, globalThis, [error]);
    }
  }
  const due = ceil(startDate + min(firstTimer()?.timer.due ?? Infinity, scene?.due() ?? Infinity));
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
  (async (end) => {
    for (let at = pageNow(); at < end; ) {
      const { due } = await advance({ at, fires: true, isDrawn: true });
      at = max(at + 1, min(due ?? end, end));
    }
    await advance({ at: end });
    apply(nativeDispatch, performance, [new NativeCustomEvent(`${SETTINGS.channel}passed`)]);
  })(pageNow() + duration);
  return "";
});
