// The small coloured labels of runs and attempts.

const RUN_COLOURS = 6;

/** @param {Status} status */
function badge(status) {
  return el("span", `badge ${status}`, status);
}

/** @param {number} run */
function runColour(run) {
  return `run-${run % RUN_COLOURS}`;
}

/**
 * @param {number} run
 * @param {string} [text]
 */
function runName(run, text = INDEX.runs[run].name) {
  return el("span", `run-name ${runColour(run)}`, text);
}

/**
 * What was done to the attempt's record.
 * @param {AttemptEntry} attempt
 */
function recordTags(attempt) {
  const corrections = attempt.corrections.map((word) => el("span", "tag correction", word));
  return [...corrections, !attempt.counted && el("span", "tag uncounted", "not counted")];
}
