// Ways to learn when the work of a built-in method begins and ends.

/** @typedef {(owner?: any) => () => void} Tracker It is told that some work begins on an object, and gives the function to call at its end. */

/** @type {(owner: any, names: string[], track: Tracker) => void} */
function trackPromises(owner, names, track) {
  for (const name of names) {
    intercept(owner, name, (native, self, args) => {
      const promise = apply(native, self, args);
      const end = track(self);
      return apply(nativeThen, promise, [
        (/** @type {unknown} */ value) => (end(), value),
        (/** @type {unknown} */ error) => {
          end();
          throw error;
        },
      ]);
    });
  }
}

/**
 * Tracks a method whose work ends with an event, on what it returns or else on its own object.
 * @type {(owner: any, name: string, endings: string[], track: Tracker) => void}
 */
function trackUntilEvent(owner, name, endings, track) {
  intercept(owner, name, (native, self, args) => {
    const result = apply(native, self, args);
    if (self instanceof NativeRequest && self.readyState === NativeRequest.DONE) return result;
    const end = track(self);
    for (let i = 0; i < endings.length; i++) apply(nativeListen, result ?? self, [endings[i], end, { capture: true, once: true }]);
    return result;
  });
}

/** Tracks the work that the browser does by itself, and always ends. @type {(track: Tracker) => void} */
function trackLocalWork(track) {
  trackPromises(Blob.prototype, ["text", "arrayBuffer"], track);
  trackPromises(self.SubtleCrypto?.prototype, ["digest", "encrypt", "decrypt", "sign", "verify", "deriveKey", "deriveBits", "generateKey", "importKey", "exportKey"], track);
  trackUntilEvent(IDBFactory.prototype, "open", ["success", "error", "blocked"], track);
  trackUntilEvent(IDBDatabase.prototype, "transaction", ["complete", "abort"], track);
  for (const name of ["readAsText", "readAsDataURL", "readAsArrayBuffer"]) {
    trackUntilEvent(FileReader.prototype, name, ["load", "error", "abort"], track);
  }
}

const BODY_READERS = ["json", "text", "blob", "arrayBuffer", "formData"];
/** A message may go to a worker or a frame, where its arrival is not seen. */
const MESSAGE_PATIENCE_MS = 300;
