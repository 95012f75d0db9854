// Tracks the timers and requests that the latest action set off, as opposed to those that ran anyway.
//
// Each piece of work has a cause. Work that is started from the callback of other work inherits its cause;
// all other work is put down to the latest action, or before any action to the loading of the page.

/**
 * @typedef {object} Cause
 * @property {number} action Counts from 0, which is the page's loading.
 * @property {Link | null} chain The timer callbacks that led here, the latest first.
 * @property {Link} [loop] The loop from one of whose rounds it comes.
 * @typedef {object} Link
 * @property {string} source
 * @property {number} since
 * @property {number} rounds How often the callback has been scheduled in this chain.
 * @property {number} [credit] As a loop, it is followed for rounds whose delays add up to this. A busy machine
 *   changes nothing about that.
 * @property {Link | null} before
 * @typedef {{cause: Cause, until: number, delay?: number, isRound?: boolean}} Work It is waited for until that time at
 *   the latest. A timer has a `delay`, and may be a loop's next round.
 */

const NEVER = Infinity;
/** A page that is being waited for is asked far more often, unless webforge has been suspended. */
const LONGEST_SILENCE_MS = 500;

let [lastAsked, watchedFor] = [realElapsed(), 0];
/** The time by which patience runs out. It stands still while nobody is asking. */
function elapsed() {
  if (IS_VIRTUAL) return pageElapsed();
  const silence = realElapsed() - lastAsked;
  return watchedFor + (silence < LONGEST_SILENCE_MS ? silence : LONGEST_SILENCE_MS);
}
listen(performance, `${SETTINGS.channel}wake`, () => {
  watchedFor = elapsed();
  lastAsked = realElapsed();
});

let action = 0;
/** The action is to rest the pointer somewhere. */
let isHovering = false;
/** The cause of the running task, where it is known. @type {Cause | null} */
let running = null;
/** @type {Set<Work>} */
const pending = hardened(new Set());
const taskEnd = new MessageChannel();
const postTaskEnd = taskEnd.port2.postMessage.bind(taskEnd.port2);

/** @returns {Cause} */
const currentCause = () => running ?? { action, chain: null };

/** The cause holds for the rest of the task, so that promise continuations inherit it. @param {Cause} cause */
function resume(cause) {
  if (!running) postTaskEnd(0);
  running = cause;
}

taskEnd.port1.onmessage = () => (running = null);
// That message may come too late for input, and for a call from the isolated world.
listen(performance, `${SETTINGS.channel}wake`, () => (running = null));
for (const type of ["pointerdown", "pointerup", "pointermove", "keydown", "keyup", "beforeinput", "scroll"]) {
  listenOnWindow(type, (event) => event.isTrusted && (running = null));
}

/** @type {(cause: Cause, until: number) => Work} */
function begin(cause, until) {
  const work = { cause, until };
  if (cause.action === action && until > elapsed()) pending.add(work);
  return work;
}

answerTo("begin", (_, hovers) => {
  isHovering = !!hovers;
  action++;
  running = null;
  pending.clear();
  return "";
});
answerTo("now", () => `${pageElapsed()}`);
