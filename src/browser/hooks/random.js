// `browser.seed`, and the pin by which `validate` tries the best and the worst of luck.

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

/** @param {boolean} isHigh */
function pinRandomness(isHigh) {
  // A band, so that random ids still differ. It ends in time for a loop that draws until it has something new.
  const BAND = 0.001;
  let draws = 1000;
  intercept(Math, "random", (native, self) => {
    const drawn = apply(native, self, []);
    if (draws-- <= 0) return drawn;
    return isHigh ? 1 - BAND + drawn * BAND : drawn * BAND;
  });
  intercept(Crypto.prototype, "getRandomValues", (native, self, args) => {
    const array = apply(native, self, args);
    // More than one number is an id, and no roll of the dice.
    if (array.length === 1 && draws-- > 0) new Uint8Array(array.buffer, array.byteOffset, array.byteLength).fill(isHigh ? 255 : 0);
    return array;
  });
}

/** Asking at once comes before any policy in the markup. A blank window is yet to get its page, and keeps this script. */
function beginStream() {
  if (SETTINGS.seed !== null && location.href !== "about:blank") streamState ??= startOfStream(SETTINGS.seed);
}

if (SETTINGS.seed !== null) seedRandomness(SETTINGS.seed);
if (SETTINGS.randomPin) pinRandomness(SETTINGS.randomPin === "high");
