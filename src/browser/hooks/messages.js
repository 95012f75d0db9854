// Messages take no time on the virtual clock: it stands until they have arrived, and been acted on.

/** A worker sends this back in its turn, by when it has started and dealt with all earlier messages. */
const PING = `${SETTINGS.channel}ping`;
const FAREWELL = `${SETTINGS.channel}farewell`;

/** A message has come or gone, and so another frame or worker may have more to do. */
let hasMessaged = false;

function takeHasMessaged() {
  const had = hasMessaged;
  hasMessaged = false;
  return had;
}

/** One that is busy for too long is asked no more until it answers. @type {WeakMap<Worker, {owed: number, release?: () => void, hasEnded?: boolean}>} */
const pings = hardened(new WeakMap());
const postToWorker = self.Worker?.prototype.postMessage;

/** @param {Worker} worker */
function ping(worker) {
  const asked = pings.get(worker);
  if (!asked || asked.hasEnded) return;
  if (!asked.owed++) asked.release = holdTime();
  apply(postToWorker, worker, [PING]);
}

/** @param {Worker} worker */
function forgetWorker(worker) {
  pings.get(worker)?.release?.();
  pings.set(worker, { owed: 0, hasEnded: true });
}

watchInstances("Worker", (worker) => {
  pings.set(worker, { owed: 0 });
  listen(worker, "message", (event) => {
    hasMessaged = true;
    if (event.data !== PING && event.data !== FAREWELL) return;
    event.stopImmediatePropagation();
    const asked = pings.get(worker);
    if (event.data === FAREWELL) forgetWorker(worker);
    else if (asked && !--asked.owed) asked.release?.();
  });
  // A plain event means that its script did not load. One that does not compile never answers either.
  listen(worker, "error", (event) => (event instanceof ErrorEvent ? pings.get(worker)?.release?.() : forgetWorker(worker)));
  ping(worker);
});
intercept(self.Worker?.prototype, "postMessage", (native, self, args) => (apply(native, self, args), ping(self)));
intercept(self.Worker?.prototype, "terminate", (native, self, args) => (apply(native, self, args), forgetWorker(self)));

// It says when it has started, through the port that it is connected by.
watchInstances("SharedWorker", (worker) => {
  const end = holdTimeFor(SETTINGS.timerMs);
  listen(worker, "error", end);
  listen(worker.port, "message", (event) => event.data === PING && (event.stopImmediatePropagation(), end()));
});
listenOnWindow("connect", (event) => event.ports[0].postMessage(PING));

const postToOwner = IS_WORKER ? self.postMessage : undefined;

listenOnWindow("message", (event) => {
  hasMessaged = true;
  if (!postToOwner || event.data !== PING) return;
  event.stopImmediatePropagation();
  apply(postToOwner, globalThis, [PING]);
});
if (postToOwner) {
  intercept(globalThis, "postMessage", (native, self, args) => ((hasMessaged = true), apply(native, self, args)));
  intercept(globalThis, "close", (native, self, args) => (apply(postToOwner, globalThis, [FAREWELL]), apply(native, self, args)));
}

/** What ends the wait for the latest message from a port. @type {WeakMap<EventTarget, () => void>} */
const portWaits = hardened(new WeakMap());

watchInstances("MessageChannel", ({ port1, port2 }) => {
  listen(port1, "message", () => portWaits.get(port2)?.());
  listen(port2, "message", () => portWaits.get(port1)?.());
});

/** Where the other end is elsewhere, only a reply tells that the message has arrived. @this {EventTarget} */
function onReply() {
  portWaits.get(this)?.();
}

intercept(MessagePort.prototype, "postMessage", (native, self, args) => {
  apply(native, self, args);
  const endEarlier = portWaits.get(self);
  portWaits.set(self, holdTimeForReply(self, MESSAGE_PATIENCE_MS));
  endEarlier?.();
  listen(self, "message", onReply);
});

// A broadcast has gone round once a channel of our own has heard it.
const NativeChannel = BroadcastChannel;
intercept(BroadcastChannel.prototype, "postMessage", (native, self, args) => {
  const witness = new NativeChannel(self.name);
  const end = holdTimeFor(MESSAGE_PATIENCE_MS, () => witness.close());
  witness.onmessage = () => ((hasMessaged = true), witness.close(), end());
  apply(native, self, args);
});

// The browser's own process decides on a move through the history.
for (const name of IS_WORKER ? [] : ["back", "forward", "go"]) {
  intercept(History.prototype, name, (native, self, args) => {
    apply(nativeListen, globalThis, ["popstate", holdTimeFor(MESSAGE_PATIENCE_MS), { once: true }]);
    return apply(native, self, args);
  });
}
