// The page's timers, frames and idle callbacks, kept by page time. While the real clock runs, each has a native one
// behind it. On the virtual clock `advance.js` fires them.

/**
 * @typedef {object} Timer
 * @property {TimerKind} kind
 * @property {number} due
 * @property {number} order Of those that are due at once.
 * @property {(given?: any) => void} run
 * @property {number} [period]
 * @property {number} [depth] How many timers have led to it at one instant.
 * @property {number} [handle] Of the native one.
 * @typedef {{start: Function, cancel: Function}} TimerKind The native functions.
 */

const FRAME_MS = 16;
/** As in any browser, timers that keep setting each other get a least delay. */
const [DEEPEST_INSTANT_TIMER, LEAST_DELAY_MS] = [5, 4];
const IDLE_PERIOD_MS = 50;

const TIMEOUT = { start: setTimeout, cancel: clearTimeout };
const FRAME = { start: self.requestAnimationFrame, cancel: self.cancelAnimationFrame };
const IDLE = { start: self.requestIdleCallback, cancel: self.cancelIdleCallback };

/** By id. @type {Map<number, Timer>} */
const timers = hardened(new Map());
let lastOrder = 0;
/** That of the latest timer to fire at this instant of the virtual clock. */
let timerDepth = 0;

/** @type {(run: Timer["run"], due: number, more?: Partial<Timer>) => number} */
function schedule(run, due, more) {
  const timer = { kind: TIMEOUT, due, order: ++lastOrder, run, ...more };
  timers.set(lastOrder, timer);
  arm(lastOrder, timer, due - pageElapsed());
  return lastOrder;
}

/** @type {(id: number, timer: Timer, delay: number) => void} */
function arm(id, timer, delay) {
  if (standsAt !== null) return;
  const options = timer.kind === IDLE ? { timeout: timer.due < Infinity ? max(1, delay) : 0 } : ceil(delay);
  timer.handle = apply(timer.kind.start, globalThis, [(/** @type {unknown} */ given) => fire(id, timer, given), options]);
}

/** @param {Timer} timer */
const disarm = (timer) => timer.handle && apply(timer.kind.cancel, globalThis, [timer.handle]);

/** @type {(id: number, timer: Timer, given?: unknown) => void} */
function fire(id, timer, given) {
  const now = pageElapsed();
  const { period, run } = timer;
  if (period) {
    // Rounds that were missed are left out.
    timer.due += period * max(1, ceil((now - timer.due) / period));
    timer.order = ++lastOrder;
    arm(id, timer, timer.due - now);
  } else timers.delete(id);
  if (IS_VIRTUAL) timerDepth = timer.depth ?? 0;
  run(given);
}

/** Stops the real clock, or lets it run on from where it stood. @param {boolean} stands */
function holdClock(stands) {
  if (stands === (standsAt !== null)) return;
  standAt(stands ? pageElapsed() : null);
  timers.forEach((timer, id) => (stands ? disarm(timer) : arm(id, timer, timer.due - pageElapsed())));
}

/** Moves the virtual clock, which never goes back. @param {number} date */
function moveClock(date) {
  if (date <= pageNow()) return;
  standAt(date - startDate);
  timerDepth = 0;
}

/** Frames fall on the same dates in every document. */
const nextFrameTime = () => pageElapsed() + FRAME_MS - (((pageNow() % FRAME_MS) + FRAME_MS) % FRAME_MS);

/** @type {(run: () => void, delay: number, repeats?: boolean) => number} */
function scheduleAfter(run, delay, repeats) {
  const least = timerDepth >= DEEPEST_INSTANT_TIMER ? LEAST_DELAY_MS : 0;
  const period = repeats ? max(delay, LEAST_DELAY_MS) : 0;
  return schedule(run, pageElapsed() + max(delay, least), { period, depth: timerDepth + 1 });
}

/** Its time runs out as it is asked, since the virtual clock stands meanwhile. @returns {IdleDeadline} */
function virtualIdlePeriod() {
  let left = IDLE_PERIOD_MS;
  return { didTimeout: false, timeRemaining: () => (left = max(0, left - 0.25)) };
}

/**
 * A function that a library has borrowed from a frame serves the window that it is called on, whose hooks must do it.
 * @type {(name: string, call: (args: any[], native: Function) => unknown) => void}
 */
function replaceOwn(name, call) {
  const native = /** @type {any} */ (globalThis)[name];
  listen(performance, SETTINGS.channel + name, ({ detail }) => (detail.result = call(detail.args, native)));
  intercept(globalThis, name, (_native, self, args) => {
    if (!self || self === globalThis) return call(args, native);
    if (self.window !== self) return apply(native, self, args);
    const detail = { args, result: undefined };
    apply(nativeDispatch, self.performance, [new self.CustomEvent(SETTINGS.channel + name, { detail })]);
    return detail.result;
  });
}

function replaceTimers() {
  for (const name of ["setTimeout", "setInterval"]) {
    replaceOwn(name, (args) => {
      const code = args[0];
      /** @type {unknown[]} */
      const given = [];
      for (let i = 2; i < args.length; i++) given[i - 2] = args[i];
      const run = typeof code === "function" ? () => apply(code, globalThis, given) : () => code && (0, eval)(code);
      return scheduleAfter(run, args[1] | 0, name === "setInterval");
    });
  }
  replaceOwn("requestAnimationFrame", (args, native) => {
    if (typeof args[0] !== "function") return apply(native, globalThis, args);
    return schedule((real) => apply(args[0], globalThis, [standsAt === null && !lag ? real : pageElapsed()]), nextFrameTime(), { kind: FRAME });
  });
  replaceOwn("requestIdleCallback", (args, native) => {
    if (typeof args[0] !== "function") return apply(native, globalThis, args);
    const due = IS_VIRTUAL ? nextFrameTime() : pageElapsed() + (args[1]?.timeout || Infinity);
    return schedule((period) => apply(args[0], globalThis, [period ?? virtualIdlePeriod()]), due, { kind: IDLE });
  });
  const cancelled = { clearTimeout: TIMEOUT, clearInterval: TIMEOUT, cancelAnimationFrame: FRAME, cancelIdleCallback: IDLE };
  for (const [name, kind] of Object.entries(cancelled)) {
    replaceOwn(name, (args) => {
      const timer = timers.get(args[0] | 0);
      if (timer?.kind !== kind) return;
      disarm(timer);
      timers.delete(args[0] | 0);
    });
  }
}

/** Timers that the page has no id for. @type {TimerKind} */
const UNNAMED = { ...TIMEOUT };

/** @type {(run: () => void, delay: number) => number} */
const after = (run, delay) => schedule(run, pageElapsed() + delay, { kind: UNNAMED });

function replaceDelays() {
  const [NativeController, NativeException] = [AbortController, DOMException];
  intercept(AbortSignal, "timeout", (_native, _self, args) => {
    const controller = new NativeController();
    after(() => controller.abort(new NativeException("signal timed out", "TimeoutError")), +args[0]);
    return controller.signal;
  });
  intercept(self.Scheduler?.prototype, "postTask", (native, self, args) => {
    if (!(args[1]?.delay > 0)) return apply(native, self, args);
    return new NativePromise((resolve) => after(() => resolve(apply(native, self, [args[0], { ...args[1], delay: 0 }])), args[1].delay));
  });
}

if (CAN_STAND) {
  replaceTimers();
  replaceDelays();
}
