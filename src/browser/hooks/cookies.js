// The cookie jar keeps the real time, so the life of a cookie that a script sets is worked out here. On the virtual
// clock the jar is told to keep it, and `context/cookies.rs` removes it in time.

const LONGEST_COOKIE_LIFE_S = 400 * 24 * 3600;
const [MAX_AGE, EXPIRES] = [hardened(/;\s*max-age\s*=\s*(-?\d+)\s*(;|$)/i), hardened(/;\s*expires\s*=([^;]+)/i)];
const NAME_AND_VALUE = hardened(/^\s*([^=;]*?)\s*=\s*([^;]*?)\s*(;|$)/);

const reportCookie = takeBinding(SETTINGS.cookieBinding);

/** In milliseconds of page time. NaN for one that lasts as long as the browser. @param {string} cookie */
function lifeOf(cookie) {
  const seconds = MAX_AGE.exec(cookie)?.[1];
  return seconds ? +seconds * 1000 : NativeDate.parse(EXPIRES.exec(cookie)?.[1] ?? "") - pageNow();
}

if (SETTINGS.clock !== "untouched") {
  interceptAccessor(Document.prototype, "cookie", {
    set(native, self, args) {
      const cookie = `${args[0]}`;
      const life = min(lifeOf(cookie), LONGEST_COOKIE_LIFE_S * 1000);
      const parts = NAME_AND_VALUE.exec(cookie);
      if (parts) reportCookie?.(`${life > 0 ? pageNow() + life : ""} ${parts[1]}=${parts[2]}`);
      const seconds = reportCookie && life > 0 ? LONGEST_COOKIE_LIFE_S : ceil(life / 1000);
      apply(native, self, [isNaN(life) ? cookie : `${cookie}; max-age=${seconds}`]);
    },
  });
}
