// What a page says, where that is little enough for it to be a wall.

/**
 * @typedef {object} ShortPage
 * @property {string} title
 * @property {string} text
 * @property {boolean} canChange It may make way for another by itself.
 */

/** @type {(longest: number) => ShortPage | null} */
function shortPage(longest) {
  const isShown = innerWidth > 0 && innerHeight > 0 && location.protocol !== "chrome-error:";
  const text = document.body?.innerText ?? "";
  if (!isShown || text.length > longest) return null;
  return { title: document.title, text, canChange: !!document.querySelector("script, [onload], iframe, meta[http-equiv=refresh i]") };
}
