// What moves in a document without a timer, on the virtual clock. Chromium's timeline stands at zero, so each
// animation is moved by hand.

const { getAnimations: animationsOfDocument } = Document.prototype;
const { getAnimations: animationsOfRoot } = ShadowRoot.prototype;
const NativeTimeline = DocumentTimeline;
const SVG_ANIMATIONS = ["animate", "animateTransform", "animateMotion", "set"];

/** A document lists no animation in these. @type {Set<WeakRef<ShadowRoot>>} */
const shadowRoots = hardened(new Set());
/** Nor one of an element outside of it. @type {Set<Animation>} */
const scriptedAnimations = hardened(new Set());

let animatedUntil = 0;
/** Those that ran then. @type {Set<Animation>} */
const moving = hardened(new Set());
/** Whether the page may hear of something when it next draws, or will. @type {"" | "wanted" | "needed"} */
let drawWish = "";
/** @type {Document | undefined} */
let drawnDocument;
/** Undoes what was done to bring the page to rest. @type {Set<() => void>} */
const wakers = hardened(new Set());

const EVERY_CHANGE = { subtree: true, childList: true, characterData: true, attributes: true };
// A change can move something under the pointer or into view.
const firstChange = new MutationObserver(() => {
  drawWish ||= "wanted";
  firstChange.disconnect();
});

/** @param {(root: ShadowRoot) => void} visit */
function eachShadowRoot(visit) {
  shadowRoots.forEach((reference) => {
    const root = reference.deref();
    if (!root) shadowRoots.delete(reference);
    else if (root.isConnected) visit(root);
  });
}

function findMoving() {
  /** @param {Animation[]} animations */
  const add = (animations) => {
    for (let i = 0; i < animations.length; i++) {
      const { playState, playbackRate, timeline } = animations[i];
      if (playState === "running" && playbackRate && timeline instanceof NativeTimeline) moving.add(animations[i]);
    }
  };
  moving.clear();
  add(apply(animationsOfDocument, document, []));
  eachShadowRoot((root) => add(apply(animationsOfRoot, root, [])));
  scriptedAnimations.forEach((it) => (it.playState === "running" ? add([it]) : scriptedAnimations.delete(it)));
}

let hearsIterations = false;
intercept(EventTarget.prototype, "addEventListener", (native, self, args) => {
  hearsIterations ||= args[0] === "animationiteration";
  return apply(native, self, args);
});

/** The time until the page next hears of it. @param {Animation} animation */
function untilEvent({ effect, currentTime, playbackRate }) {
  const { delay = 0, endTime = 0, duration } = effect?.getComputedTiming() ?? {};
  const now = Number(currentTime);
  const round = Number(duration);
  const roundEnd = hearsIterations && round >= FRAME_MS ? now + round - ((now - delay) % round) : Infinity;
  const next = playbackRate < 0 ? 0 : now < delay ? delay : min(Number(endTime), roundEnd);
  return max(0, (next - now) / playbackRate);
}

/** @type {Set<SVGSVGElement>} */
const drawings = hardened(new Set());

/** @param {(drawing: SVGSVGElement) => void} visit */
function eachMovingDrawing(visit) {
  drawings.clear();
  for (let kind = 0; kind < SVG_ANIMATIONS.length; kind++) {
    const elements = document.getElementsByTagNameNS("http://www.w3.org/2000/svg", SVG_ANIMATIONS[kind]);
    for (let i = 0; i < elements.length; i++) {
      let drawing = elements[i].ownerSVGElement;
      while (drawing?.ownerSVGElement) drawing = drawing.ownerSVGElement;
      if (drawing && !drawing.animationsPaused()) drawings.add(drawing);
    }
  }
  drawings.forEach(visit);
}

function wake() {
  wakers.forEach((undo) => undo());
  wakers.clear();
}

/** No script can reach the animations of the browser's own parts of a control, so those take no time. */
const STILL_RULES = `:read-write, :focus { caret-animation: manual !important }
progress:indeterminate { appearance: none !important }
::details-content, ::placeholder, ::file-selector-button, ::picker(select), ::-webkit-slider-thumb,
::-webkit-slider-runnable-track, ::-webkit-progress-bar, ::-webkit-progress-value, ::-webkit-meter-optimum-value,
::-webkit-meter-suboptimum-value, ::-webkit-meter-even-less-good-value {
transition: none !important; animation-duration: 0s !important; animation-delay: 0s !important }`;

/** @type {CSSStyleSheet | undefined} */
let stillSheet;

/** A page may replace its list of sheets, and a blank window its document. */
function adoptStillRules() {
  const sheets = document.adoptedStyleSheets;
  for (let i = 0; i < sheets.length; i++) if (sheets[i] === stillSheet) return;
  stillSheet = new CSSStyleSheet();
  stillSheet.replaceSync(STILL_RULES);
  sheets[sheets.length] = stillSheet;
}

adoptStillRules();

/** Its times are those of `performance.now()`. */
const SCENE = {
  /** @param {number} now */
  moveTo(now) {
    wake();
    const passed = now - animatedUntil;
    animatedUntil = now;
    findMoving();
    if (passed <= 0) return;
    moving.forEach((animation) => {
      if (untilEvent(animation) <= passed) drawWish = "needed";
      animation.currentTime = Number(animation.currentTime) + passed * animation.playbackRate;
    });
    eachMovingDrawing((drawing) => drawing.setCurrentTime(drawing.getCurrentTime() + passed / 1000));
  },
  /** That is what asks for fonts and for the pictures of style sheets. */
  layOut() {
    adoptStillRules();
    noteRefresh();
    void document.documentElement?.offsetHeight;
  },
  due() {
    let soonest = Infinity;
    moving.forEach((animation) => (soonest = min(soonest, max(1, untilEvent(animation)))));
    return animatedUntil + soonest;
  },
  draw: () => (drawnDocument === document ? drawWish : "needed"),
  drawn() {
    drawWish = "";
    drawnDocument = document;
    firstChange.observe(document, EVERY_CHANGE);
    eachShadowRoot((root) => firstChange.observe(root, EVERY_CHANGE));
  },
  // Chromium draws sixty times a second for an animation that is said to run, even on a timeline that stands.
  rest() {
    wake();
    findMoving();
    moving.forEach((animation) => {
      const rate = animation.playbackRate;
      animation.playbackRate = 0;
      wakers.add(() => (animation.playbackRate ||= rate));
    });
    eachMovingDrawing((drawing) => {
      drawing.pauseAnimations();
      wakers.add(() => drawing.unpauseAnimations());
    });
  },
};

answerTo("begin", () => (wake(), ""));

/** @type {WeakSet<ShadowRoot>} */
const notedRoots = hardened(new WeakSet());

/** @param {ShadowRoot} root */
function noteShadowRoot(root) {
  if (!notedRoots.has(root)) shadowRoots.add(new WeakRef(root));
  notedRoots.add(root);
}

// A closed one from the markup, which only the isolated world is given.
listenOnWindow(`${SETTINGS.channel}root`, (event) => noteShadowRoot(event.relatedTarget));
intercept(Element.prototype, "attachShadow", (native, self, args) => {
  const root = apply(native, self, args);
  noteShadowRoot(root);
  return root;
});
// Those that come with the markup.
listenOnWindow("DOMContentLoaded", () => {
  /** @param {ParentNode} parent */
  const search = (parent) => {
    const elements = parent.querySelectorAll("*");
    for (let i = 0; i < elements.length; i++) {
      const root = elements[i].shadowRoot;
      if (!root) continue;
      noteShadowRoot(root);
      search(root);
    }
  };
  search(document);
});

for (const [owner, name] of /** @type {const} */ ([[Element, "animate"], [Animation, "play"], [Animation, "reverse"]])) {
  intercept(owner.prototype, name, (native, self, args) => {
    const made = apply(native, self, args);
    scriptedAnimations.add(made ?? self);
    return made;
  });
}

// A new rate takes hold, and an animation is ready, only once the page has drawn.
/** @type {(native: Function, self: any, args?: any[]) => any} */
const thenDraw = (native, self, args = []) => ((drawWish = "needed"), apply(native, self, args));
intercept(Animation.prototype, "reverse", thenDraw);
intercept(Animation.prototype, "updatePlaybackRate", thenDraw);
interceptAccessor(Animation.prototype, "ready", { get: thenDraw });

// Libraries start an animation at `performance.now()`, which the timeline must then agree with.
interceptAccessor(AnimationTimeline.prototype, "currentTime", {
  get: (native, timeline) => (timeline instanceof NativeTimeline ? pageElapsed() : apply(native, timeline, [])),
});
interceptAccessor(Animation.prototype, "startTime", {
  get(native, animation) {
    const start = apply(native, animation, []);
    return typeof start === "number" ? start + pageElapsed() : start;
  },
  set: (native, animation, args) => apply(native, animation, [typeof args[0] === "number" ? args[0] - pageElapsed() : args[0]]),
});

intercept(Document.prototype, "startViewTransition", (native, self, args) => {
  const transition = apply(native, self, args);
  const end = holdTimeFor(SETTINGS.timerMs);
  apply(nativeThen, transition.ready, [end, end]);
  return transition;
});

// Such a check shows no bubble, and moves no focus: see `page/validity.js`.
let isChecking = false;
for (const { prototype } of [HTMLFormElement, HTMLInputElement, HTMLSelectElement, HTMLTextAreaElement, ElementInternals]) {
  intercept(prototype, "checkValidity", (native, self, args) => {
    isChecking = true;
    try {
      return apply(native, self, args);
    } finally {
      isChecking = false;
    }
  });
}
answerTo("checking", () => (isChecking ? "yes" : ""));
