// These scripts run in the page's own world, before any of its code. They hold only what cannot be done from
// the isolated world, and add no global name. Built-ins are saved here because pages replace them.

const { apply, construct, defineProperty } = Reflect;
const { addEventListener: nativeListen, dispatchEvent: nativeDispatch } = EventTarget.prototype;
const { composedPath: nativePath } = Event.prototype;
const { then: nativeThen } = Promise.prototype;
const { toString: nativeSource } = Function.prototype;
const NativeCustomEvent = CustomEvent;
const elapsed = performance.now.bind(performance);

/** @type {(target: EventTarget, type: string, listener: (event: any) => void) => void} */
const listen = (target, type, listener) => apply(nativeListen, target, [type, listener, true]);

/** @type {[string, (event: any) => void][]} */
const windowListeners = [];

/** @type {(type: string, listener: (event: any) => void) => void} */
function listenOnWindow(type, listener) {
  windowListeners[windowListeners.length] = [type, listener];
  listen(window, type, listener);
}

/**
 * Answers a question from the isolated world. The two share the DOM, so they talk through events whose names
 * the page cannot guess.
 * @type {(question: string, answer: (about: any) => string) => void}
 */
function answerTo(question, answer) {
  listenOnWindow(SETTINGS.channel + question, (event) => reply(answer(apply(nativePath, event, [])[0])));
}

/** @param {string} detail */
function reply(detail) {
  if (detail) apply(nativeDispatch, window, [new NativeCustomEvent(`${SETTINGS.channel}reply`, { detail })]);
}

/**
 * Replaces a method by a proxy, which keeps its name, length and native look.
 * @type {(owner: any, name: string, call: (native: Function, self: any, args: any[]) => any) => void}
 */
function intercept(owner, name, call) {
  if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: call });
}

// Opening a document removes every listener from its window.
for (const name of ["open", "write", "writeln"]) {
  intercept(Document.prototype, name, (native, self, args) => {
    const result = apply(native, self, args);
    for (const [type, listener] of windowListeners) listen(window, type, listener);
    return result;
  });
}
