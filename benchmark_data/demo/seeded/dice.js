/**
 * Random choices that follow from the seed alone. Math.random would not do: it is the page's, and seeded otherwise.
 * @param {number} seed
 */
function diceFor(seed) {
  let state = BigInt(seed);

  /**
   * A step of SplitMix64, under which neighbouring seeds have nothing in common.
   * @param {number} least
   * @param {number} most Included.
   */
  function between(least, most) {
    state = BigInt.asUintN(64, state + 0x9e3779b97f4a7c15n);
    let mixed = BigInt.asUintN(64, (state ^ (state >> 30n)) * 0xbf58476d1ce4e5b9n);
    mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
    return least + Number((mixed ^ (mixed >> 31n)) % BigInt(most - least + 1));
  }

  /**
   * @template T
   * @param {T[]} items
   */
  const pick = (items) => items[between(0, items.length - 1)];

  /**
   * @template T
   * @param {T[]} items
   */
  function shuffled(items) {
    const left = [...items];
    return items.map(() => left.splice(between(0, left.length - 1), 1)[0]);
  }

  return { between, pick, shuffled };
}
