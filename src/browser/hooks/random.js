// `browser.seed`.

/** @type {(state: number, text: string) => number} */
function stir(state, text) {
  for (let i = 0; i < text.length; i++) state = Math.imul(state ^ text.charCodeAt(i), 0x01000193);
  return state;
}

/** Which page this is, and in which frame. Twin frames may load in either order, so each has its own count. */
function pageAndPlace() {
  // A served page is the same page with or without its task's id in front.
  const path = location.hostname.endsWith(".localhost") ? location.pathname.replace(/^\/[^/]+(?=\/)/, "") : location.pathname;
  let place = "";
  for (let frame = /** @type {Window} */ (window); frame.parent && frame !== frame.parent; frame = frame.parent) {
    for (let i = 0; i < frame.parent.length; i++) if (frame.parent[i] === frame) place += ` ${i}`;
  }
  return path + location.search + place;
}

/** Each load has a stream of its own, or a site would make the same "random" id for every order. @param {number} seed */
function startOfStream(seed) {
  if (IS_WORKER) return stir(seed, SETTINGS.worker);
  const page = stir(seed, pageAndPlace());
  try {
    const request = new NativeRequest();
    apply(nativeOpen, request, ["GET", `${SETTINGS.loadCounter}?${page}`, false]);
    apply(nativeSend, request, []);
    return stir(page, request.responseText);
  } catch {
    // The site forbids the request, so the time must tell its loads apart. Only a virtual one is the same in each run.
    return stir(page, `${pageNow()}`);
  }
}

/** @type {number | null} */
let streamState = null;

/** @param {number} seed */
function seedRandomness(seed) {
  // A Weyl sequence through a 32-bit mixer.
  const next = () => {
    let bits = (streamState = ((streamState ?? startOfStream(seed)) + 0x9e3779b9) | 0);
    bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
    bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
    return (bits ^ (bits >>> 16)) >>> 0;
  };
  intercept(Math, "random", () => next() / 2 ** 32);
  intercept(Crypto.prototype, "getRandomValues", (native, self, args) => {
    const array = apply(native, self, args);
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let i = 0; i < bytes.length; i++) bytes[i] = next();
    return array;
  });
  intercept(Crypto.prototype, "randomUUID", () =>
    "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx".replace(/[xy]/g, (digit) =>
      (digit === "x" ? next() % 16 : 8 + (next() % 4)).toString(16),
    ),
  );
}

/** Asking at once comes before any policy in the markup. A blank window is yet to get its page, and keeps this script. */
function beginStream() {
  if (SETTINGS.seed !== null && location.href !== "about:blank") streamState ??= startOfStream(SETTINGS.seed);
}

if (SETTINGS.seed !== null) seedRandomness(SETTINGS.seed);
