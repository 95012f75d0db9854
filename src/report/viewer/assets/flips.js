// The tasks on which one run did better than another.

/**
 * @typedef {object} Flip
 * @property {string} key In the address: the better run's number, and the other's.
 * @property {Comparison} comparison
 * @property {number} better
 * @property {number} worse
 * @property {Map<string, Row[]>} pairs By id, the two attempts that show the difference, in the order of their runs.
 */

/** @type {Flip[]} */
const FLIPS = INDEX.comparisons.flatMap((comparison) => {
  const runs = [comparison.first, comparison.second].map((name) => INDEX.runs.findIndex((run) => run.name === name));
  const flips = [comparison.better_in_first, comparison.better_in_second].map((ids, side) => {
    const [better, worse] = [runs[side], runs[1 - side]];
    const pairs = new Map(ids.map((id) => [id, tellingPair(id, runs, better)]));
    return { key: `${better + 1}-${worse + 1}`, comparison, better, worse, pairs };
  });
  return flips.filter((flip) => flip.pairs.size > 0);
});

/**
 * With repeats, only some pairs of attempts show the difference.
 * @param {string} id
 * @param {number[]} runs
 * @param {number} better
 */
function tellingPair(id, runs, better) {
  const rows = ROWS_BY_ID.get(id)?.filter(({ attempt }) => attempt.counted) ?? [];
  return runs.flatMap((run) => {
    const status = run === better ? "correct" : "wrong";
    return rows.find(({ attempt }) => attempt.run === run && attempt.status === status) ?? [];
  });
}

/**
 * Undefined unless the address asks for flipped tasks, and this is one.
 * @param {Address} address
 * @param {Row} row
 */
function flippedPair(address, row) {
  return FLIPS.find((flip) => flip.key === address.flip)?.pairs.get(row.task.id);
}
