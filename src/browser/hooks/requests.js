// Work that ends with an answer: requests, reads and messages.

/** A message may go to a worker or a frame, where its arrival is not seen. */
const MESSAGE_PATIENCE_MS = 300;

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
