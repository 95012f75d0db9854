// Page time, and all the ways in which a page can read it. It may be shifted, and may stand still.

/** @typedef {{at: number} | {offset: number}} PageTime It stands at that date, or runs that far ahead of the real one. */

const IS_VIRTUAL = SETTINGS.clock === "virtual";
/** A script that reads a standing clock this often is waiting for it in a loop, and each further batch takes 1 ms. */
const [FREE_READINGS, READINGS_PER_MS] = [10_000, 100];

const { floor, ceil, max, min } = Math;
const [NativeDate, realNow, realOrigin] = [Date, Date.now, performance.timeOrigin];

/** The date at which `performance.now()` was 0. */
let startDate = realOrigin;
/** What `performance.now()` gives while the clock stands. @type {number | null} */
let standsAt = null;
/** For how long it has stood. */
let lag = 0;
let readings = 0;

const pageElapsed = () => standsAt ?? realElapsed() - lag;
const pageNow = () => floor(startDate + pageElapsed());

/** Before the first script. @param {PageTime} time */
function setClock(time) {
  standsAt = "at" in time ? 0 : null;
  startDate = "at" in time ? time.at : realOrigin + time.offset;
}

/** @param {number | null} elapsed Where the clock is to stand. With none, it runs on from where it stood. */
function standAt(elapsed) {
  if (elapsed === null) lag = realElapsed() - pageElapsed();
  standsAt = elapsed;
  readings = 0;
}

function countReading() {
  if (standsAt !== null && ++readings > FREE_READINGS && readings % READINGS_PER_MS === 0) standsAt++;
}

/** Replaces a getter, a setter or both. @type {(owner: any, name: string, calls: {get?: (native: Function, self: any) => any, set?: (native: Function, self: any, args: any[]) => any}) => void} */
function interceptAccessor(owner, name, { get, set }) {
  const native = /** @type {any} */ (Object.getOwnPropertyDescriptor(owner, name));
  if (get) defineProperty(owner, name, { get: new Proxy(native.get, { apply: get }) });
  if (set) defineProperty(owner, name, { set: new Proxy(native.set, { apply: set }) });
}

function replaceDates() {
  const now = () => (countReading(), pageNow());
  intercept(NativeDate, "now", now);
  globalThis.Date = NativeDate.prototype.constructor = new Proxy(NativeDate, {
    apply: () => new NativeDate(now()).toString(),
    construct: (target, args, subclass) => construct(target, args.length ? args : [now()], subclass),
  });
  interceptAccessor(Performance.prototype, "timeOrigin", { get: () => startDate });

  const formats = Intl.DateTimeFormat.prototype;
  intercept(formats, "formatToParts", (native, self, [date = now()]) => apply(native, self, [date]));
  interceptAccessor(formats, "format", {
    get(native, self) {
      const format = apply(native, self, []);
      return (date = now()) => format(date);
    },
  });

  const temporal = /** @type {any} */ (globalThis).Temporal;
  if (!temporal) return;
  const instant = () => temporal.Instant.fromEpochMilliseconds(now());
  const zoned = (zone = temporal.Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
  intercept(temporal.Now, "instant", instant);
  intercept(temporal.Now, "zonedDateTimeISO", (_native, _self, [zone]) => zoned(zone));
  for (const part of ["DateTime", "Date", "Time"]) {
    intercept(temporal.Now, `plain${part}ISO`, (_native, _self, [zone]) => zoned(zone)[`toPlain${part}`]());
  }
}

function replaceElapsedTime() {
  intercept(Performance.prototype, "now", () => (countReading(), pageElapsed()));
  // Frameworks ignore an event that seems older than its listener.
  /** @type {WeakMap<Event, number>} */
  const stamps = hardened(new WeakMap());
  interceptAccessor(Event.prototype, "timeStamp", {
    get(native, event) {
      const real = apply(native, event, []);
      if (!stamps.has(event)) stamps.set(event, standsAt ?? real - lag);
      return stamps.get(event);
    },
  });
}

if (SETTINGS.clock !== "untouched") replaceDates();
/** Whether webforge can make the clock stand. */
const CAN_STAND = IS_VIRTUAL || SETTINGS.clock === "stoppable";
if (CAN_STAND) replaceElapsedTime();
