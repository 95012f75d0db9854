// The cookie jar keeps the real time, so the life of a cookie that a script sets is worked out here. On the virtual
// clock the jar is told to keep it, and `context/cookies.rs` removes it in time.

const LONGEST_COOKIE_LIFE_S = 400 * 24 * 3600;
const MAX_AGE = hardened(/;\s*max-age\s*=\s*(-?\d+)\s*(;|$)/i);
/** Browsers and `Date.parse` agree only on a whole date. Any other is left to the browser. */
const EXPIRES = hardened(/;\s*expires\s*=(?=[^;]*[a-z]{3})(?=[^;]*\b\d{4}\b)([^;]*\d:\d\d:\d\d[^;]*)/i);
const NAME_AND_VALUE = hardened(/^\s*([^=;]*?)\s*=\s*([^;]*?)\s*(;|$)/);
const [PATH, FOLDER] = [hardened(/;\s*path\s*=\s*(\/[^;]*?)\s*(;|$)/i), hardened(/^.+(?=\/)/)];

const reportCookie = takeBinding(SETTINGS.cookieBinding);

/** In milliseconds of page time. NaN if it names none. @param {string} cookie */
function lifeOf(cookie) {
  const seconds = MAX_AGE.exec(cookie)?.[1];
  return seconds ? +seconds * 1000 : NativeDate.parse(EXPIRES.exec(cookie)?.[1] ?? "") - pageNow();
}

/** @param {string} cookie */
function inRealTime(cookie) {
  const life = min(lifeOf(cookie), LONGEST_COOKIE_LIFE_S * 1000);
  const parts = NAME_AND_VALUE.exec(cookie);
  const path = PATH.exec(cookie)?.[1] ?? FOLDER.exec(location.pathname)?.[0] ?? "/";
  if (parts) reportCookie?.(`${life > 0 ? pageNow() + life : ""} ${parts[1]}=${parts[2]};${path}`);
  if (isNaN(life)) return cookie;
  return `${cookie}; max-age=${reportCookie && life > 0 ? LONGEST_COOKIE_LIFE_S : ceil(life / 1000)}`;
}

if (SETTINGS.clock !== "untouched") {
  interceptAccessor(Document.prototype, "cookie", {
    set(native, self, args) {
      const isOnTime = !IS_VIRTUAL && max(pageNow() - realNow(), realNow() - pageNow()) < 1000;
      apply(native, self, isOnTime ? args : [inRealTime(`${args[0]}`)]);
    },
  });
}
