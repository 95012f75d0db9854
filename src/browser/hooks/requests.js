// Work that ends with an answer: requests, reads and messages.

/** @param {Work} work */
function finish(work) {
  pending.delete(work);
  resume(work.cause);
}

/** @type {(patience: number) => Tracker} */
const forUpTo = (patience) => () => {
  const work = begin(currentCause(), elapsed() + patience);
  return () => finish(work);
};

const [asRequest, asTimer] = [forUpTo(SETTINGS.maxMs), forUpTo(SETTINGS.timerMs)];

trackPromises(window, ["fetch"], asRequest);
trackPromises(Response.prototype, BODY_READERS, asRequest);
trackUntilEvent(XMLHttpRequest.prototype, "send", ["load", "error", "abort", "timeout"], asRequest);
trackPromises(ReadableStreamDefaultReader.prototype, ["read"], asTimer);
trackPromises(clipboardMethods, ["writeText", "write", "readText", "read"], asTimer);
trackPromises(self.Scheduler?.prototype, ["postTask"], asTimer);
trackUntilEvent(Worker.prototype, "postMessage", ["message", "error"], asTimer);
trackUntilEvent(WebSocket.prototype, "send", ["message", "close"], asTimer);
trackLocalWork(asTimer);

// Frameworks put off their work by a message to themselves. It must keep its cause, or each tick of a clock
// that React draws would seem to come from the latest action.

/** The message that is on its way from a port. @type {WeakMap<MessagePort, Work>} */
const posted = hardened(new WeakMap());

watchInstances("MessageChannel", ({ port1, port2 }) => {
  followMessages(port1, port2);
  followMessages(port2, port1);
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
