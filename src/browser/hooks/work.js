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

/** A loop that begins with the page and is this slow is a clock or a carousel, not a progress bar. */
const CLOCK_PERIOD_MS = 1000;
/** A loop that changes nothing of note for this long is a caret, a poll or a countdown. */
const IDLE_LOOP_MS = 700;
const FRAME_MS = 16;
/** A message may go to a worker or a frame, where its arrival is not seen. */
const MESSAGE_PATIENCE_MS = 300;
const NEVER = Infinity;
/** The cause of a loop that is no longer followed. @type {Cause} */
const BACKGROUND = { action: -1, chain: null };
/** Signs, in a loop's code, of a way out. A short callback leaves the decision to the function that it calls. */
const INTERVAL_EXIT = hardened(/clear|stop|cancel|\bif\b|\?|&&|\|\|/i);
const TIMEOUT_EXIT = hardened(/\bif\b|\?|&&|\|\||^[^;]{0,60}$/);
/** A long timer that the pointer sets off on its way is for a tooltip. */
const POINTER_MOVES = hardened(/^(mouse|pointer)(enter|over|leave|out|move)$/);
/** A page that is being waited for is asked far more often, unless webforge has been suspended. */
const LONGEST_SILENCE_MS = 500;

let [lastAsked, watchedFor] = [realElapsed(), 0];
/** The time by which patience runs out. It stands still while nobody is asking. */
function elapsed() {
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
  // The callbacks of `await sleep()` all look alike, so they are known by where they were set.
  const isSleep = !repeats && holds(code, "[native code]");
  const source = isSleep ? `${new NativeError().stack}` : code;
  let link = parent.chain;
  while (link && link.source !== source) link = link.before;
  const chain = link ? parent.chain : (link = { source, since: elapsed(), rounds: 0, before: parent.chain });
  // To come round a second time is often just a second step.
  const isLoop = ++link.rounds > 2 || repeats || holds(code, `setTimeout(${callback.name},`);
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

/** @type {(start: string, cancel: string, timers: Map<unknown, Work>, repeats?: boolean) => void} */
function trackTimers(start, cancel, timers, repeats = false) {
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
    timers.set(id, work);
    return id;
  });
  intercept(window, cancel, (native, self, args) => {
    forget(+args[0]);
    return apply(native, self, args);
  });

  /** @param {unknown} id */
  function forget(id) {
    const work = timers.get(id);
    if (work) pending.delete(work);
    timers.delete(id);
  }
}

// Time-outs and intervals share their ids, and either function clears both.
const timeouts = hardened(new Map());
trackTimers("setTimeout", "clearTimeout", timeouts);
trackTimers("setInterval", "clearInterval", timeouts, true);
trackTimers("requestAnimationFrame", "cancelAnimationFrame", hardened(new Map()));
trackTimers("requestIdleCallback", "cancelIdleCallback", hardened(new Map()));

/** @param {Work} work */
function finish(work) {
  pending.delete(work);
  resume(work.cause);
}

/** @type {(owner: any, names: string[], patience: number) => void} */
function trackPromises(owner, names, patience) {
  for (const name of names) {
    intercept(owner, name, (native, self, args) => {
      const promise = apply(native, self, args);
      const work = begin(currentCause(), elapsed() + patience);
      return apply(nativeThen, promise, [
        (/** @type {unknown} */ value) => (finish(work), value),
        (/** @type {unknown} */ error) => {
          finish(work);
          throw error;
        },
      ]);
    });
  }
}

trackPromises(window, ["fetch"], SETTINGS.maxMs);
trackPromises(Response.prototype, ["json", "text", "blob", "arrayBuffer", "formData"], SETTINGS.maxMs);
trackPromises(ReadableStreamDefaultReader.prototype, ["read"], SETTINGS.timerMs);
trackPromises(clipboardMethods, ["writeText", "write", "readText", "read"], SETTINGS.timerMs);
trackPromises(Blob.prototype, ["text", "arrayBuffer"], SETTINGS.timerMs);
trackPromises(window.SubtleCrypto?.prototype, ["digest", "decrypt", "deriveKey", "importKey"], SETTINGS.timerMs);
trackPromises(/** @type {any} */ (window).Scheduler?.prototype, ["postTask"], SETTINGS.timerMs);

/**
 * Tracks a method whose work ends with an event, on what it returns or else on its own object.
 * @type {(owner: any, name: string, endings: string[], patience: number) => void}
 */
function trackUntilEvent(owner, name, endings, patience) {
  intercept(owner, name, (native, self, args) => {
    const result = apply(native, self, args);
    if (self instanceof XMLHttpRequest && self.readyState === XMLHttpRequest.DONE) return result;
    const work = begin(currentCause(), elapsed() + patience);
    for (let i = 0; i < endings.length; i++) {
      apply(nativeListen, result ?? self, [endings[i], () => finish(work), { capture: true, once: true }]);
    }
    return result;
  });
}

trackUntilEvent(XMLHttpRequest.prototype, "send", ["load", "error", "abort", "timeout"], SETTINGS.maxMs);
trackUntilEvent(Worker.prototype, "postMessage", ["message", "error"], SETTINGS.timerMs);
trackUntilEvent(WebSocket.prototype, "send", ["message", "close"], SETTINGS.timerMs);
trackUntilEvent(IDBFactory.prototype, "open", ["success", "error"], SETTINGS.timerMs);
trackUntilEvent(IDBDatabase.prototype, "transaction", ["complete", "abort"], SETTINGS.timerMs);
for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
  trackUntilEvent(FileReader.prototype, name, ["load", "error", "abort"], SETTINGS.timerMs);
}

// Frameworks put off their work by a message to themselves. It must keep its cause, or each tick of a clock
// that React draws would seem to come from the latest action.

/** The message that is on its way from a port. @type {WeakMap<MessagePort, Work>} */
const posted = hardened(new WeakMap());

window.MessageChannel = new Proxy(MessageChannel, {
  construct(target, args, subclass) {
    const channel = construct(target, args, subclass);
    followMessages(channel.port1, channel.port2);
    followMessages(channel.port2, channel.port1);
    return channel;
  },
});

/** @type {(from: MessagePort, to: MessagePort) => void} */
function followMessages(from, to) {
  listen(to, "message", () => {
    const work = posted.get(from);
    posted.delete(from);
    if (work) finish(work);
  });
}

intercept(MessagePort.prototype, "postMessage", (native, self, args) => {
  // Where several messages are under way, the latest action's must not be lost.
  if (posted.get(self)?.cause.action !== action) posted.set(self, begin(currentCause(), elapsed() + MESSAGE_PATIENCE_MS));
  return apply(native, self, args);
});

// Observers of layout report only when the page draws, so a page that has any must be let draw.
let observesLayout = false;
for (const observer of [IntersectionObserver, ResizeObserver]) {
  intercept(observer.prototype, "observe", (native, self, args) => {
    observesLayout = true;
    return apply(native, self, args);
  });
}
answerTo("observes", () => (observesLayout ? "yes" : ""));
