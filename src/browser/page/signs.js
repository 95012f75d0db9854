// What tells whether a page is a wall.

/**
 * @typedef {object} WallSigns
 * @property {string} title
 * @property {string | null} text Unless it is long, hidden, or Chromium's own account of an error.
 * @property {boolean} canChange It may make way for another by itself.
 * @property {boolean} hasChanged It came with an error status, and no longer says what it said then.
 * @property {number | null} blankForMs Since it was asked for, while it is still arriving and has drawn nothing.
 */

/** A countdown is no change. */
const wordsOfPage = () => (document.body?.innerText ?? "").replace(/[\d\s]+/g, " ").trim();

let firstWords = "";
addEventListener("DOMContentLoaded", () => {
  const [load] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  if (load?.responseStatus >= 400) firstWords = wordsOfPage();
});

/** @type {(longest: number) => WallSigns} */
function wallSigns(longest) {
  const isShown = innerWidth > 0 && innerHeight > 0 && location.protocol !== "chrome-error:";
  const text = document.body?.innerText ?? "";
  const isBlank = document.readyState === "loading" && !performance.getEntriesByType("paint").length;
  return {
    title: document.title,
    text: isShown && text.length <= longest ? text : null,
    canChange: isShown && !!document.querySelector("script, [onload], iframe, meta[http-equiv=refresh i]"),
    hasChanged: !!firstWords && !!text.trim() && !wordsOfPage().includes(firstWords),
    blankForMs: isBlank ? Math.round(performance.now()) : null,
  };
}
