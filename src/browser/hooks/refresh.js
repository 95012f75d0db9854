// Chromium times a `<meta http-equiv=refresh>` by the real clock. Where page time is another, we time it instead.

const metaElements = document.getElementsByTagName("meta");
/** It is followed as the page's own timers are. */
const trackedTimeout = setTimeout;

/** @type {{href: string, due: number, realDue: number, isOurs?: boolean} | undefined} */
let refresh;
/** A blank window keeps these scripts for its first page. @type {Element | undefined} */
let refreshElement;

/** The seconds, and then the address, which a quote ends only if one began it. */
const REFRESH_PARTS = hardened(/^\s*([\d.]+)(?:$|[\s;,]+(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*)))/is);

function noteRefresh() {
  for (let i = 0; i < metaElements.length && document.readyState === "complete" && !refreshElement?.isConnected; i++) {
    const parts = metaElements[i].httpEquiv.toLowerCase() === "refresh" && REFRESH_PARTS.exec(metaElements[i].content);
    const url = parts && URL.parse((parts[2] ?? parts[3] ?? parts[4])?.trim() || location.href, document.baseURI);
    if (!url || !url.protocol.startsWith("http")) continue;
    const delay = floor(+parts[1]) * 1000;
    refreshElement = metaElements[i];
    refresh = { href: url.href, due: pageElapsed() + delay, realDue: realElapsed() + delay };
    if (IS_VIRTUAL) takeOverRefresh(refresh);
  }
}

/** @param {NonNullable<typeof refresh>} planned */
function takeOverRefresh(planned) {
  const isReload = planned.href === location.href;
  const go = () => {
    if (planned !== refresh) return;
    planned.isOurs = true;
    if (isReload) location.reload();
    else location.replace(planned.href);
  };
  // A page that only reloads itself is not waited for.
  (isReload ? after : trackedTimeout)(go, planned.due - pageElapsed());
}

if (CAN_STAND) {
  listenOnWindow("load", noteRefresh);
  intercept(window, "stop", (native, self, args) => ((refresh = undefined), apply(native, self, args)));
  self.navigation?.addEventListener("navigate", (event) => {
    if (!refresh || refresh.isOurs || event.destination.url !== refresh.href || event.userInitiated) return;
    // Chromium's timer comes once, and before any script that runs after its time.
    if (realElapsed() < refresh.realDue || !(IS_VIRTUAL || pageElapsed() < refresh.due)) return;
    event.preventDefault();
    refresh.realDue = Infinity;
    if (!IS_VIRTUAL) takeOverRefresh(refresh);
  });
}
