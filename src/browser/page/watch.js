// Tells whether the frame is still reacting to an action.

/** How long to wait for a frame that may never be drawn, as in a hidden tab. */
const FRAME_PATIENCE_MS = 100;
/** The same, where that frame is known to bring the page an event. */
const DUE_FRAME_PATIENCE_MS = 1000;
/** Two frames. */
const REACTION_MS = 33;
const MOST_WATCHED = 200;
const REDIRECT_GRACE_MS = 500;

const IS_VIRTUAL = SETTINGS.clock === "virtual";
/** The time of the page's scripts. This world's own is always real. */
const pageElapsed = () => (IS_VIRTUAL ? Number(ask("now")) : performance.now());

let hasScrolled = false;
/** Elements that changed since the latest observation. @type {Set<Element>} */
const changed = new Set();

/** @param {Element} element */
function noteChanged(element) {
  changed.delete(element);
  changed.add(element);
  if (changed.size > MOST_WATCHED) changed.delete(/** @type {Element} */ (changed.values().next().value));
}

const changes = new MutationObserver((records) => {
  for (const { target, addedNodes } of records) {
    for (const node of addedNodes.length ? addedNodes : [target]) {
      const element = elementOf(node);
      if (element) noteChanged(element);
    }
  }
  creditTimer(records);
  // On a busy machine, an animation that this change begins can be over before the frame is first asked.
  noteRunningWhenDrawn();
});

const ALL_CHANGES = { subtree: true, childList: true, characterData: true, attributes: true };

/** @param {Node} root */
const watchChanges = (root) => changes.observe(root, ALL_CHANGES);

/** The shadow roots that observations have come across. @type {Set<ShadowRoot>} */
const knownShadows = new Set();

function watchPage() {
  // A frame that was asked of the document before this one never comes.
  isAwaitingDraw &&= watched === document;
  watched = document;
  addEventListener("scroll", noteScroll, true);
  addEventListener("invalid", noteInvalid, true);
  addEventListener("pointerdown", notePress, true);
  addEventListener("pointermove", notePointer, true);
  watchInput();
  watchChanges(document);
  for (const root of knownShadows) {
    if (root.isConnected) watchChanges(root);
    else knownShadows.delete(root);
  }
}

// The virtual clock lets the page draw, and so hear of scrolling and of animations' ends, before it moves on.
const noteScroll = () => (hasScrolled = !IS_VIRTUAL);

/** When this document had input, or else when its tab opened it. */
let usedAt = self === top ? performance.timeOrigin : 0;
for (const type of ["pointerdown", "keydown", "input"]) addEventListener(type, () => (usedAt = Date.now()), true);
const lastUsed = () => usedAt;

let wantsDownload = false;
// Chromium tells of a download only once it has begun, by when the page may long seem quiet.
/** @type {any} */ (window).navigation?.addEventListener("navigate", (/** @type {any} */ event) => {
  wantsDownload ||= event.downloadRequest !== null;
});

/** The document that is being watched. A pop-up keeps this world when it leaves its blank one. @type {Document | undefined} */
let watched;

/** A page that is still busy on arrival may be showing a message that it is about to remove. */
function watchArrival() {
  const walker = document.createTreeWalker(document, NodeFilter.SHOW_TEXT);
  for (let node; (node = /** @type {Text | null} */ (walker.nextNode())) && changed.size < MOST_WATCHED; ) {
    if (!/\S/.test(node.data) || !textBoxes(node, viewportBox()).length) continue;
    const block = lineage(parentOf(node)).find((it) => getComputedStyle(it).display !== "inline");
    if (block) changed.add(block);
  }
}

/** Whether the page's markup is about to send it elsewhere. */
function isAboutToRedirect() {
  // There it is a timer like any other.
  if (IS_VIRTUAL) return false;
  const content = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content") ?? "";
  const [, seconds, address] = /^\s*([\d.]+)\s*[;,]\s*(?:url\s*=\s*)?['"]?([^'"]+)/i.exec(content) ?? [];
  const delay = Number(seconds) * 1000;
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const isDue = performance.now() < (timing?.loadEventEnd || Infinity) + delay + REDIRECT_GRACE_MS;
  return delay <= SETTINGS.timerMs && isDue && URL.parse(address, document.baseURI)?.href !== location.href;
}

/** A document that a script has opened, and never closes, says for ever that it is loading. */
function isArriving() {
  if (document.readyState !== "loading") return false;
  const [timing] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  return !!timing?.name.startsWith("http") && !timing.domInteractive;
}

/** An animation is over as soon as its time is up, but the page hears of that only when it next draws. */
let endUnheardUntil = 0;

/** @type {(animations: Animation[], isDrawing: boolean) => void} */
function noteRunning(animations, isDrawing) {
  if (animations.length && canWait() && !IS_VIRTUAL) endUnheardUntil = performance.now() + DUE_FRAME_PATIENCE_MS;
  else if (isDrawing) endUnheardUntil = 0;
}

let isAwaitingDraw = false;

function noteRunningWhenDrawn() {
  if (isAwaitingDraw || !canWait() || IS_VIRTUAL) return;
  isAwaitingDraw = true;
  requestAnimationFrame(() => {
    isAwaitingDraw = false;
    noteRunning(runningAnimations(), true);
  });
}

/** @type {(isHovering: boolean, isByPixels: boolean) => void} */
function beginAction(isHovering, isByPixels) {
  if (isByPixels) watchLinks();
  ask("begin", window, Number(isHovering));
  forgetProgress();
  for (const place of appeared.values()) place.isEarlier = true;
  endUnheardUntil = 0;
  hasScrolled = false;
  forgetInvalid();
  forgetAim();
  forgetInput();
  watchPage();
}

/** Where scripts are off, no callback would ever run. */
const canWait = () => matchMedia("(scripting: enabled)").matches;

/** Lets the page draw once, which is when it hears of scrolling, resizing and intersections. */
function nextFrame(patience = FRAME_PATIENCE_MS) {
  return new Promise((resolve) => {
    setTimeout(resolve, patience);
    requestAnimationFrame(() => setTimeout(resolve));
  });
}

/** On the virtual clock, a frame that is late must not be missed. */
const drawFrame = () => (canWait() ? nextFrame(SETTINGS.timerMs + DUE_FRAME_PATIENCE_MS).then(() => null) : null);

/** Lets the page draw, and its scripts answer to that. */
async function letPageReact() {
  if (!IS_VIRTUAL) return nextFrame();
  await drawFrame();
  await new Promise((resolve) => {
    performance.addEventListener(`${SETTINGS.channel}passed`, resolve, { once: true });
    ask("pass", window, REACTION_MS);
  });
}

/** Whether drawing would tell the page anything. A plain one that has only just arrived saves that wait. */
const awaitsFrame = () =>
  watched === document || scrollY > 0 || !!ask("observes") || !!document.querySelector("[autofocus], iframe, frame");

/**
 * @param {boolean} isMainFrame
 * @param {boolean} mayName Whether the agent may be told an element's name.
 */
async function activity(isMainFrame, mayName) {
  noteRunningWhenDrawn();
  if (isMainFrame && canWait() && !IS_VIRTUAL) await (awaitsFrame() ? nextFrame() : new Promise((resolve) => setTimeout(resolve)));
  forgetLayout();
  const animations = runningAnimations();
  noteRunning(animations, false);
  const isAnimating = animations.length > 0 || performance.now() < endUnheardUntil;
  // An animation can show text without any change to the tree.
  for (const { effect } of animations) if (effect instanceof KeyframeEffect && effect.target) noteChanged(effect.target);
  const work = ask("busy");
  let isBusy = isArriving() || hasScrolled || work === "busy" || isAnimating || isOlderLoopAnswering() || isAboutToRedirect();
  if (watched !== document) {
    watchPage();
    if (isBusy || work) watchArrival();
  }
  isBusy ||= work === "looping" && saysItIsAtWork();
  const activity = { isBusy, wantsDownload, complaint: complaint(mayName) || strayPress, place: place(0), ...passingText() };
  hasScrolled = wantsDownload = false;
  return activity;
}
