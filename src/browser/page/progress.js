// Tells work in progress from ornament: which animations and loops may still change the text or the controls.

/** An ornament that is over this soon is waited for, so that the screenshot shows its end. A shape may be a chart's. */
const [PAINT_PATIENCE_MS, SHAPE_PATIENCE_MS] = [300, 750];
const PAINT_PROPERTY = /^(offset|computedOffset|easing|composite|filter|fill|stroke.*|outline.*|background.*|.*[cC]olor|.*Shadow)$/;
const AT_WORK_WORDS = /^\p{L}+ing\b\D{0,30}$|\p{L}ing\b.{0,60}(…|\.\.\.)|please wait/iu;
const BAR_LENGTH = /scaleX\([^)]*|dashoffset:[^;]*|(?<!-)width:[^;]*/;
const TIMES = /\d+(:\d\d)+([.,]\d+)?|\d+([.,]\d+)? ?(m?s|sec(ond)?s?)\b/g;
/** Changes that are further apart than this are no motion. */
const MOTION_GAP_MS = 80;
const MOST_JUDGED_CHANGES = 50;

/** Animations that ran before the action. @type {WeakSet<Animation>} */
let oldAnimations = new WeakSet();
/** Those whose timer has been found, and is not waited for. @type {WeakSet<Animation>} */
const excusedRipples = new WeakSet();
/** The states that timers have put the page in since the action began. @type {Set<string>} */
const seenStates = new Set();

/** When a loop from before the action last changed the page, and until when that counts as an answer to the action. */
const olderLoop = { changedAt: -Infinity, answersUntil: 0 };

/** Some pages draw all their motion from one loop that never ends. It answers the action only if it was idle before. */
const isOlderLoopAnswering = () => pageElapsed() < Math.min(olderLoop.answersUntil, olderLoop.changedAt + MOTION_GAP_MS);

function forgetProgress() {
  const now = pageElapsed();
  olderLoop.answersUntil = now - olderLoop.changedAt > 4 * MOTION_GAP_MS ? now + SETTINGS.timerMs : 0;
  oldAnimations = new WeakSet(allAnimations());
  seenStates.clear();
}

const allAnimations = () => [document, ...knownShadows].flatMap((root) => root.getAnimations());

const newAnimations = () => allAnimations().filter((it) => it.playState === "running" && !oldAnimations.has(it));

/** @param {Animation} animation */
const keyframesOf = ({ effect }) => (effect instanceof KeyframeEffect ? effect.getKeyframes() : []);

/** @param {Animation} animation */
const changesShape = (animation) => keyframesOf(animation).flatMap(Object.keys).some((it) => it !== "opacity" && !PAINT_PROPERTY.test(it));

/** @param {Element} element */
const holdsContent = (element) =>
  hasWords(element.textContent ?? "") || isDeclaredControl(element) || !!shadowOf(element) || !!element.querySelector("a, button, input, select, textarea, img, iframe");

/** Whether it only adorns the page: it moves no content, covers little, and no script waits for its end. @param {Animation} animation */
function isOrnament(animation) {
  const target = animation.effect instanceof KeyframeEffect ? animation.effect.target : null;
  if (!target || !(animation instanceof CSSAnimation || animation instanceof CSSTransition)) return false;
  const properties = keyframesOf(animation).flatMap(Object.keys);
  const isLarge = areaOf(target.getBoundingClientRect()) > areaOf(viewportBox()) / 4;
  const movesNothing = properties.every((it) => PAINT_PROPERTY.test(it)) || !(isLarge || holdsContent(target));
  return movesNothing && (!usesAlong(target).includes("ending") || isRipple(animation, target));
}

/** The fading glow with which a button answers a press. It listens for its own end only to remove itself. @type {(animation: Animation, target: Element) => boolean} */
function isRipple(animation, target) {
  const isFeedback = getComputedStyle(target).pointerEvents === "none" && !holdsContent(target) && lineage(target).take(3).some((it) => pointedAt.slice(0, 3).includes(it));
  if (!isFeedback || Number(keyframesOf(animation).at(-1)?.opacity) !== 0 || !listenedUses(target).includes("ending")) return false;
  const length = Math.round(Number(animation.effect?.getComputedTiming().endTime));
  if (!excusedRipples.has(animation) && ask("ripple", window, length)) excusedRipples.add(animation);
  return true;
}

/** The animations that the action began, that will end soon, and whose end matters. */
function runningAnimations() {
  return newAnimations().filter((animation) => {
    const { endTime, delay = 0 } = animation.effect?.getComputedTiming() ?? {};
    // A long delay is a timer in all but name, as when a notice is to fade out later.
    if (typeof endTime !== "number" || endTime > SETTINGS.maxMs / 2 || delay > SETTINGS.timerMs) return false;
    return endTime <= (changesShape(animation) ? SHAPE_PATIENCE_MS : PAINT_PATIENCE_MS) || !isOrnament(animation);
  });
}

/** Whether the page has begun to say that it is at work, by a spinner, a progress bar or in words. */
function saysItIsAtWork() {
  const spins = (/** @type {Animation} */ it) =>
    it.effect?.getTiming().iterations === Infinity && keyframesOf(it).some((frame) => frame.rotate || `${frame.transform}`.includes("rotate"));
  const tells = (/** @type {Element} */ it) =>
    [it, ...it.querySelectorAll("*")].some((part) => part.matches("[aria-busy=true], [role=progressbar], progress") && isRendered(part)) ||
    AT_WORK_WORDS.test(showingText(it, viewportBox(), true));
  return newAnimations().some(spins) || changedSpots().some(tells);
}

/** What a change has made of the page, or nothing if a reader would not care. @param {MutationRecord} record */
function stateAfter({ target, addedNodes, attributeName }) {
  const element = elementOf(target);
  if (!element) return "";
  if (!attributeName) return (addedNodes.length ? [...addedNodes] : [target]).map((it) => it.textContent).join("").replace(TIMES, "");
  // Of an element with no content, only the length of a bar tells of progress.
  const bar = /value/.test(attributeName) ? element.getAttribute(attributeName) : BAR_LENGTH.exec(element.getAttribute("style") ?? "")?.[0];
  const value = holdsContent(element) ? element.getAttribute(attributeName) : bar || null;
  return value === null ? "" : `${idOf(element)} ${attributeName} ${value}`;
}

/** Gives the timer that made these changes credit for what is new in them. What blinks is new only once. @param {MutationRecord[]} records */
function creditTimer(records) {
  const timer = ask("timer");
  if (timer === "older" && records.slice(0, MOST_JUDGED_CHANGES).some(stateAfter)) olderLoop.changedAt = pageElapsed();
  if (timer !== "own") return;
  const isNew = (/** @type {string} */ state) => hasWords(state) && !seenStates.has(state) && !!seenStates.add(state);
  for (const record of records.slice(0, MOST_JUDGED_CHANGES)) {
    const state = stateAfter(record);
    // The first round of a countdown words it anew too, but from then on changes only its digits.
    const isReworded = !record.attributeName && !/\d/.test(state) && /\p{L}/u.test(state);
    if (isNew(state)) ask(isReworded ? "reworded" : "progressed");
  }
}
