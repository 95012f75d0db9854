// These scripts run in the page's own world, before any of its code, and some of them in its workers. They hold only
// what cannot be done from the isolated world, and add no property to the window. Pages replace built-ins, so those
// that are needed later are saved here, and what runs later neither iterates over an array nor calls its methods.

const { apply, construct, defineProperty } = Reflect;
const { addEventListener: nativeListen, dispatchEvent: nativeDispatch } = EventTarget.prototype;
const { composedPath: nativePath } = Event.prototype;
const { then: nativeThen } = Promise.prototype;
const { toString: nativeSource } = Function.prototype;
const [NativeCustomEvent, NativeFocusEvent, NativeError, NativePromise] = [CustomEvent, self.FocusEvent, Error, Promise];
const { keys: ownKeys } = Object;
const { includes: nativeIncludes } = String.prototype;
const NativeRequest = XMLHttpRequest;
const { open: nativeOpen, send: nativeSend } = XMLHttpRequest.prototype;
const realElapsed = performance.now.bind(performance);
const IS_WORKER = typeof document === "undefined";

/**
 * Gives a collection or a pattern its methods as its own, out of reach of a page that patches their prototype.
 * @type {<T extends object>(object: T) => T}
 */
const hardened = (object) =>
  Object.defineProperties(object, Object.getOwnPropertyDescriptors(Object.getPrototypeOf(object)));

/** @type {(text: string, part: string) => boolean} */
const holds = (text, part) => apply(nativeIncludes, text, [part]);

/** @type {(target: EventTarget, type: string, listener: (event: any) => void) => void} */
const listen = (target, type, listener) => apply(nativeListen, target, [type, listener, true]);

/** @type {Set<{type: string, listener: (event: any) => void}>} */
const windowListeners = hardened(new Set());

/** @type {(type: string, listener: (event: any) => void) => void} */
function listenOnWindow(type, listener) {
  windowListeners.add({ type, listener });
  listen(globalThis, type, listener);
}

/**
 * Answers a question from the isolated world. The two share the DOM, so they talk through events whose names
 * the page cannot guess.
 * @type {(question: string, answer: (about: any, detail: number) => string) => void}
 */
function answerTo(question, answer) {
  listenOnWindow(SETTINGS.channel + question, (event) => reply(answer(apply(nativePath, event, [])[0], event.detail)));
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

/** Takes a function that reports to Rust out of the page's sight. @type {(name: string) => ((payload: string) => void) | undefined} */
function takeBinding(name) {
  const binding = Reflect.get(window, name);
  Reflect.deleteProperty(window, name);
  return binding;
}

/** Lets `adopt` see each new instance before the page does. @type {(name: string, adopt: (made: any) => void) => void} */
function watchInstances(name, adopt) {
  const owner = /** @type {any} */ (globalThis);
  if (!owner[name]) return;
  owner[name] = owner[name].prototype.constructor = new Proxy(owner[name], {
    construct(target, args, subclass) {
      const made = construct(target, args, subclass);
      adopt(made);
      return made;
    },
  });
}

// A window loses its listeners when its document is opened anew, and when a pop-up or a frame goes on from its
// first, blank document. These scripts do not run again then, but `performance` keeps its listeners.
listen(performance, `${SETTINGS.channel}wake`, () =>
  windowListeners.forEach(({ type, listener }) => listen(window, type, listener)),
);
