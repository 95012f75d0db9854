// The ways from the list to an attempt, and on to the next. Each keeps the list's keys, so that it follows the list.

/** The keys of the address for each side of a task's page. */
const SIDES = [
  { attempt: "a", turn: "turn" },
  { attempt: "b", turn: "turn_b" },
];

/**
 * The keys that name these attempts of one task. In the list, they mark the rows that were opened last.
 * @param {Row[]} rows
 */
function naming([first, second]) {
  return { task: first.task.id, a: attemptKey(first.attempt), b: second && attemptKey(second.attempt), turn: null, turn_b: null };
}

/**
 * @param {Address} address
 * @param {Row[]} rows
 */
function attemptHref(address, rows) {
  return href({ ...address, view: "attempt", ...naming(rows) });
}

/**
 * The attempts that a row of the list opens.
 * @param {Address} address
 * @param {Row} row
 */
function openedBy(address, row) {
  return flippedPair(address, row) ?? [row];
}

/**
 * The addresses of the list, and of the pages before and after this one in it.
 * @param {Address} address
 * @param {Row[]} shown
 */
function neighbours(address, shown) {
  const [first, second] = shown;
  const stops = stopsAround(address, shown);
  const place = stops.findIndex((row) => (address.flip ? row.task === first.task : row === first));
  const neighbour = (/** @type {Row | undefined} */ row) => {
    if (!row) return undefined;
    const rival = second && !address.flip && rivalLike(second.attempt, row);
    return attemptHref(address, rival ? [row, rival] : openedBy(address, row));
  };
  return {
    list: href({ ...address, view: "tasks", ...naming(shown) }),
    previous: neighbour(stops[place - 1]),
    next: neighbour(stops[place + 1]),
  };
}

/**
 * A row for each page that Next leads through. The present one has its place among them even if the list leaves it
 * out, as it does once a mark takes it out of "not yet marked".
 * @param {Address} address
 * @param {Row[]} shown
 */
function stopsAround(address, [first, second]) {
  const isSelected = selectedBy(address);
  const rows = sortedRows(address).filter((row) => row === first || isSelected(row));
  if (address.flip) return [...Map.groupBy(rows, (row) => row.task).values()].map(([row]) => row);
  return second ? rows.filter((row) => attemptKey(row.attempt) === attemptKey(first.attempt)) : rows;
}

/**
 * What to show beside the row: the same attempt as on this page, or else another of that run.
 * @param {AttemptEntry} attempt
 * @param {Row} row
 */
function rivalLike(attempt, row) {
  const others = rowsOf(row.task).filter((other) => other !== row);
  return rowNamed(others, attemptKey(attempt)) ?? others.find((other) => other.attempt.run === attempt.run);
}
