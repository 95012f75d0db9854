// Work that takes real time. The virtual clock stands until it is done, and an answer reaches the page a fixed time
// after its request, so that neither the network's speed nor the order of arrival shows.

/** Without it, a page that asks again and again until some time has passed would ask for ever. */
const LATENCY_MS = FRAME_MS;

/** @type {Set<{giveUp?: () => void}>} */
const underway = hardened(new Set());
let onAllDone = () => {};
const whenAllDone = (/** @type {() => void} */ callback) => void (onAllDone = callback);

/** @type {(run: () => void, delay: number) => unknown} */
const afterRealTime = (run, delay) => apply(TIMEOUT.start, globalThis, [run, delay]);

/** @type {(giveUp?: () => void) => () => void} */
function holdTime(giveUp) {
  const work = { giveUp };
  underway.add(work);
  return () => underway.delete(work) && !underway.size && onAllDone();
}

/** For what may never end. @type {(patience: number, onSilence?: () => void) => () => void} */
function holdTimeFor(patience, onSilence) {
  const end = holdTime();
  const limit = afterRealTime(() => (onSilence?.(), end()), patience);
  return () => (apply(TIMEOUT.cancel, globalThis, [limit]), end());
}

/** The action in which each socket or port last left a message unanswered. @type {WeakMap<EventTarget, number>} */
const silences = hardened(new WeakMap());

/** Many messages get no reply, so each action waits in vain only once. @type {(channel: EventTarget, patience: number) => () => void} */
const holdTimeForReply = (channel, patience) =>
  silences.get(channel) === action ? notAtAll : holdTimeFor(patience, () => silences.set(channel, action));

function giveUpUnderway() {
  underway.forEach((work) => work.giveUp?.());
  underway.clear();
}

/** The addresses that took too long, as a long poll does, each with the action in which it did. @type {Map<string, number>} */
const slowAddresses = hardened(new Map());
/** Each takes up the wait for a request that an action made, and that took too long. @type {Set<() => void>} */
const overdue = hardened(new Set());

/**
 * A request has left. Gives the function to call once its answer is here, with what hands that to the page.
 * @type {(url: unknown, onSlow?: () => void) => (deliver?: () => void) => void}
 */
function expectAnswer(url, onSlow) {
  const address = `${url}`.split("?")[0];
  const cause = currentCause();
  const place = { kind: UNNAMED, due: pageElapsed() + LATENCY_MS, order: ++lastOrder };
  let release = () => {};
  const wait = () => {
    overdue.delete(wait);
    release = holdTime(() => {
      slowAddresses.set(address, action);
      if (cause.action > 0) overdue.add(wait);
      onSlow?.();
    });
  };
  if (!slowAddresses.has(address) || (cause.action === action && slowAddresses.get(address) !== action)) wait();
  else onSlow?.();
  return (deliver) => {
    if (deliver) schedule(deliver, place.due, place);
    overdue.delete(wait);
    release();
  };
}

const { clone: nativeClone } = Response.prototype;
const { read: nativeRead } = ReadableStreamDefaultReader.prototype;

intercept(globalThis, "fetch", (native, self, args) => {
  const reply = apply(native, self, args);
  /** @type {ReadableStreamDefaultReader | undefined} */
  let body;
  let isSlow = false;
  // A stream that goes on is handed over as it is.
  const answer = expectAnswer(args[0]?.url ?? args[0], () => ((isSlow = true), body?.cancel().catch(() => {})));
  return (async () => {
    try {
      const response = await reply;
      if (!isSlow && response.body) body = apply(nativeClone, response, []).body?.getReader();
      try {
        while (body && !(await apply(nativeRead, body, [])).done);
      } catch {
        // The page finds that out when it reads its own copy.
      }
      return response;
    } finally {
      await new NativePromise((resolve) => answer(() => resolve(null)));
      (args[1]?.signal ?? args[0]?.signal)?.throwIfAborted?.();
    }
  })();
});

/** @typedef {{url: unknown, answer?: ReturnType<typeof expectAnswer>, held: ProgressEvent[]}} Exchange */
/** The asynchronous ones that are open. @type {WeakMap<XMLHttpRequest, Exchange>} */
const exchanges = hardened(new WeakMap());

watchInstances("XMLHttpRequest", (request) => {
  /** @param {ProgressEvent} event */
  const hold = (event) => {
    const exchange = exchanges.get(request);
    if (!exchange?.answer || !event.isTrusted || request.readyState !== NativeRequest.DONE) return;
    event.stopImmediatePropagation();
    const { held } = exchange;
    held[held.length] = event;
    if (event.type !== "loadend") return;
    exchange.answer(() => {
      for (let i = 0; i < held.length && exchanges.get(request) === exchange; i++) {
        apply(nativeDispatch, request, [new ProgressEvent(held[i].type, held[i])]);
      }
    });
  };
  const endings = ["readystatechange", "load", "error", "timeout", "abort", "loadend"];
  for (let i = 0; i < endings.length; i++) listen(request, endings[i], hold);
});
for (const name of ["open", "abort"]) {
  intercept(NativeRequest.prototype, name, (native, self, args) => {
    exchanges.get(self)?.answer?.();
    exchanges.delete(self);
    if (name === "open" && (args.length < 3 || args[2])) exchanges.set(self, { url: args[1], held: [] });
    return apply(native, self, args);
  });
}
intercept(NativeRequest.prototype, "send", (native, self, args) => {
  apply(native, self, args);
  const exchange = exchanges.get(self);
  if (exchange) exchange.answer = expectAnswer(exchange.url);
});

/** @type {Tracker} */
const untilDone = () => holdTime();
const notAtAll = () => {};

trackLocalWork(untilDone);
// The body of a response that the page has made may be fed by its timers.
trackPromises(Response.prototype, BODY_READERS, ({ type }) => (type === "default" ? notAtAll : holdTimeFor(SETTINGS.timerMs)));
trackPromises(globalThis, ["createImageBitmap"], untilDone);
trackPromises(self.WebAssembly, ["compile", "instantiate", "compileStreaming", "instantiateStreaming"], untilDone);
trackPromises(self.HTMLImageElement?.prototype, ["decode"], ({ loading, complete }) => (loading === "lazy" && !complete ? notAtAll : holdTime()));
trackPromises(self.OffscreenCanvas?.prototype, ["convertToBlob"], untilDone);
trackPromises(self.CacheStorage?.prototype, ["open", "match", "has", "keys", "delete"], untilDone);
trackPromises(self.Cache?.prototype, ["match", "matchAll", "add", "addAll", "put", "keys", "delete"], untilDone);
intercept(self.HTMLCanvasElement?.prototype, "toBlob", (native, self, args) => {
  const callback = args[0];
  args[0] = (/** @type {Blob} */ blob) => (end(), callback(blob));
  apply(native, self, args);
  const end = holdTime();
});
intercept(self.ServiceWorkerContainer?.prototype, "register", (native, self, args) => {
  const end = holdTimeFor(SETTINGS.timerMs);
  apply(nativeThen, self.ready, [end]);
  return apply(native, self, args);
});
trackPromises(self.Clipboard?.prototype, ["readText", "read"], untilDone);
trackUntilEvent(WebSocket.prototype, "send", ["message", "close"], (socket) => holdTimeForReply(socket, SETTINGS.timerMs));
watchInstances("WebSocket", (socket) => {
  const end = holdTime();
  listen(socket, "open", end);
  listen(socket, "close", end);
});
