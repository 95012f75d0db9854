/** @param {number} seed */
function seededRandom(seed) {
  let state = seed >>> 0;

  /** From 0 up to 1. A counter is hashed, so that neighbouring seeds are unlike from their first draw. */
  function next() {
    state = (state + 0x9e3779b9) >>> 0;
    let mixed = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  }

  /** @type {(least: number, most: number) => number} */
  const int = (least, most) => least + Math.floor(next() * (most - least + 1));

  /** @type {<T>(items: T[]) => T[]} */
  const shuffle = (items) => {
    const left = [...items];
    return items.flatMap(() => left.splice(int(0, left.length - 1), 1));
  };

  /** @type {<T>(items: T[]) => T} */
  const pick = (items) => items[int(0, items.length - 1)];

  /** @type {<T>(items: T[], count: number) => T[]} */
  const sample = (items, count) => shuffle(items).slice(0, count);

  return { next, int, pick, shuffle, sample };
}
