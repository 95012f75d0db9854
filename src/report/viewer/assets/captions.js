// Puts each label of an overlay beside its mark, where it covers no mark or other label. That depends on the window.

/** Between a label and its mark, in pixels. */
const CAPTION_GAP = 7;
/** How many labels may stack up on one side of a mark. */
const CAPTION_ROWS = 3;

/** @param {HTMLElement} layer */
function placeCaptions(layer) {
  const frame = layer.getBoundingClientRect();
  const taken = [...layer.querySelectorAll(".ring, .arrow, .arrowhead")].map((part) => part.getBoundingClientRect());
  for (const { firstElementChild: mark, lastElementChild: caption } of layer.children) {
    if (!mark || !(caption instanceof HTMLElement)) continue;
    const anchor = mark.getBoundingClientRect();
    const places = placesBeside(anchor, caption.getBoundingClientRect(), frame);
    const cost = (/** @type {DOMRect} */ place) =>
      taken.reduce((sum, other) => sum + overlap(place, other), place.width * place.height - overlap(place, frame));
    const best = places.reduce((best, place) => (Math.round(cost(place)) < Math.round(cost(best)) ? place : best));
    const isInView = anchor.right >= frame.left && anchor.left <= frame.right && anchor.bottom >= frame.top && anchor.top <= frame.bottom;
    Object.assign(caption.style, { left: `${best.x - frame.x}px`, top: `${best.y - frame.y}px`, visibility: isInView ? "visible" : "" });
    taken.push(best);
  }
}

/**
 * The nearest first.
 * @param {DOMRect} anchor
 * @param {DOMRect} caption
 * @param {DOMRect} frame
 */
function placesBeside(anchor, { width, height }, frame) {
  const lefts = [anchor.left, anchor.right - width].map((left) => Math.max(frame.left, Math.min(left, frame.right - width)));
  const tops = Array.from({ length: CAPTION_ROWS }, (_, row) => CAPTION_GAP + row * (height + 2)).flatMap((away) => [
    anchor.top - away - height,
    anchor.bottom + away,
  ]);
  // The last is for a box that leaves no room around it.
  tops.push(Math.max(anchor.top, frame.top) + CAPTION_GAP);
  return tops.flatMap((top) => lefts.map((left) => new DOMRect(left, top, width, height)));
}

/**
 * The area that they share.
 * @param {DOMRect} one
 * @param {DOMRect} other
 */
function overlap(one, other) {
  const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
  const down = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
  return Math.max(0, across) * Math.max(0, down);
}
