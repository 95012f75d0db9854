// Timers, and how long a loop of them is followed.

/** A loop that begins with the page and is this slow is a clock or a carousel, not a progress bar. */
const CLOCK_PERIOD_MS = 1000;
/** A loop that changes nothing of note for this long is a caret, a poll or a countdown. */
const IDLE_LOOP_MS = 700;
/** The cause of a loop that is no longer followed. @type {Cause} */
const BACKGROUND = { action: -1, chain: null };
/** Signs, in a loop's code, of a way out. A short callback leaves the decision to the function that it calls. */
const INTERVAL_EXIT = hardened(/clear|stop|cancel|\bif\b|\?|&&|\|\|/i);
const TIMEOUT_EXIT = hardened(/\bif\b|\?|&&|\|\||^[^;]{0,60}$/);
/** A long timer that the pointer sets off on its way is for a tooltip. */
const POINTER_MOVES = hardened(/^(mouse|pointer)(enter|over|leave|out|move)$/);

/** Those whose next round is pending. @type {Set<Link | undefined>} */
const liveLoops = hardened(new Set());

// "looping" means that all that is left is loops with nothing to show for themselves.
answerTo("busy", () => {
  const now = elapsed();
  let isBusy = false;
  liveLoops.clear();
  pending.forEach((work) => work.until > now || pending.delete(work));
  pending.forEach(({ isRound, delay = 0, cause: { loop } }) => {
    if (!loop || !isRound) return;
    liveLoops.add(loop);
    loop.credit ??= delay > IDLE_LOOP_MS && delay < CLOCK_PERIOD_MS ? delay : IDLE_LOOP_MS;
    isBusy ||= delay <= loop.credit;
  });
  pending.forEach(({ cause }) => (isBusy ||= !liveLoops.has(cause.loop)));
  return isBusy ? "busy" : pending.size ? "looping" : "";
});

/** The running timer has changed the page, so the loops that led to it are followed for that much longer. @param {number} patience */
function trustLoops(patience) {
  for (let link = running?.chain; link; link = link.before) if (!(patience < (link.credit ?? 0))) link.credit = patience;
  return "";
}

// A ripple is tidied away by a timer of its own length, in case its end goes unheard.
answerTo("ripple", (_, length) => {
  /** @type {Work[]} */
  const alike = [];
  pending.forEach((work) => work.delay === length && !work.isRound && (alike[alike.length] = work));
  return alike.length === 1 && pending.delete(alike[0]) ? "found" : "";
});

answerTo("timer", () => (running && running.action !== action ? "older" : running?.chain ? "own" : ""));
answerTo("progressed", () => trustLoops(IDLE_LOOP_MS));
answerTo("reworded", () => trustLoops(SETTINGS.timerMs + IDLE_LOOP_MS));

/**
 * How long a loop is followed at most. Nothing tells a progress bar from a clock for sure, but a loop whose code has
 * no way out is no progress bar.
 * @type {(cause: Cause, period: number, mayEnd: boolean) => number}
 */
function patienceForLoop(cause, period, mayEnd) {
  if (cause.action > 0) return mayEnd ? SETTINGS.maxMs / 2 : SETTINGS.timerMs;
  return mayEnd && period < CLOCK_PERIOD_MS ? SETTINGS.timerMs : 0;
}

/** @type {(callback: Function, delay: number, repeats: boolean) => Work} */
function beginTimer(callback, delay, repeats) {
  const parent = currentCause();
  if (parent.action !== action) return { cause: parent, until: 0 };
  const code = apply(nativeSource, callback, []);
  const isSleep = !repeats && holds(code, "[native code]");
  const isPlainLoop = repeats || holds(code, `setTimeout(${callback.name},`);
  // The timers of a helper such as `sleep` all look alike, so they are known by where it was called.
  const source = isPlainLoop ? code : code + new NativeError().stack;
  let link = parent.chain;
  while (link && link.source !== source) link = link.before;
  const chain = link ? parent.chain : (link = { source, since: elapsed(), rounds: 0, before: parent.chain });
  // To come round a second time is often just a second step.
  const isLoop = ++link.rounds > 2 || isPlainLoop;
  const cause = { action, chain, loop: isLoop ? link : parent.loop };
  const isTooltips = delay > IDLE_LOOP_MS && !isHovering && POINTER_MOVES.test(`${window.event?.type}`);
  if (delay > SETTINGS.timerMs || isTooltips) return { cause, until: 0 };
  if (!isLoop) return begin(cause, NEVER);
  const sleepPatience = action > 0 ? SETTINGS.maxMs : SETTINGS.timerMs;
  const mayEnd = (repeats ? INTERVAL_EXIT : TIMEOUT_EXIT).test(code);
  const until = link.since + (isSleep ? sleepPatience : patienceForLoop(cause, delay, mayEnd));
  if (until <= elapsed()) return { cause: BACKGROUND, until: 0 };
  // A round that begins in time is waited for to its end.
  const round = begin(cause, repeats ? until : NEVER);
  round.isRound = true;
  return round;
}

/** @type {(start: string, cancel: string, works: Map<unknown, Work>, repeats?: boolean) => void} */
function trackTimers(start, cancel, works, repeats = false) {
  intercept(window, start, (native, self, args) => {
    const callback = args[0];
    if (typeof callback !== "function" && typeof callback !== "string") return apply(native, self, args);
    const run = typeof callback === "string" ? () => (0, eval)(callback) : callback;
    const delay = +args[1] || 0;
    const work = beginTimer(run, delay, repeats);
    work.delay = delay > FRAME_MS ? delay : FRAME_MS;
    args[0] = (/** @type {unknown[]} */ ...given) => {
      if (!repeats) forget(id);
      if (work.isRound && work.cause.loop?.credit) work.cause.loop.credit -= work.delay ?? 0;
      resume(repeats && work.until < elapsed() ? BACKGROUND : work.cause);
      return apply(run, window, given);
    };
    const id = apply(native, self, args);
    works.set(id, work);
    return id;
  });
  intercept(window, cancel, (native, self, args) => {
    forget(+args[0]);
    return apply(native, self, args);
  });

  /** @param {unknown} id */
  function forget(id) {
    const work = works.get(id);
    if (work) pending.delete(work);
    works.delete(id);
  }
}

// Time-outs and intervals share their ids, and either function clears both.
const timeouts = hardened(new Map());
trackTimers("setTimeout", "clearTimeout", timeouts);
trackTimers("setInterval", "clearInterval", timeouts, true);
trackTimers("requestAnimationFrame", "cancelAnimationFrame", hardened(new Map()));
trackTimers("requestIdleCallback", "cancelIdleCallback", hardened(new Map()));
