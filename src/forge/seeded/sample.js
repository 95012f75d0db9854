/**
 * Tries the builder's function on many seeds. The result is a Rust `Result`.
 * @param {(seed: number) => Instance} instanceOf
 * @param {AnswerForm} form
 */
function sample(instanceOf, { codePrefix, hasValue }) {
  const SEEDS = 200;
  const LARGEST_SHARE_OF_ONE_ANSWER = 0.25;
  const LONGEST_DATA = 500_000;
  const LONGEST_DATA_SHOWN = 3000;

  /** @param {number} seed */
  function checked(seed) {
    const made = instanceOf(seed);
    const { prompt, data, answer, state } = made ?? {};
    const json = JSON.stringify(data, (_, value) => (value === undefined || Number.isNaN(value) ? fail("`data` holds undefined or NaN") : value));
    if (typeof prompt !== "string" || !prompt.trim()) fail("`prompt` must be text");
    if (/\b(undefined|NaN)\b/.test(`${prompt} ${hasValue ? answer : ""}`)) fail("`prompt` or `answer` holds undefined or NaN");
    if (json.length > LONGEST_DATA) fail("`data` is too large for localStorage");
    if (hasValue && !Number.isFinite(answer) && !(typeof answer === "string" && answer.trim())) fail("`answer` must be a number or text");
    if (codePrefix && operationCode(codePrefix, state) === operationCode(codePrefix, null)) fail("`state` is empty");
    if (JSON.stringify(instanceOf(seed)) !== JSON.stringify(made)) fail("two calls differ. Take all chance from `random`");
    return { prompt, json, answer: [codePrefix && operationCode(codePrefix, state), hasValue && String(answer)].filter(Boolean).join(", ") };
  }

  /** @type {(problem: string) => never} */
  function fail(problem) {
    throw new Error(problem);
  }

  const instances = [];
  for (let seed = 0; seed < SEEDS; seed++) {
    try {
      instances.push(checked(seed));
    } catch (error) {
      return { Err: `on seed ${seed}: ${error}` };
    }
  }
  const byAnswer = Map.groupBy(instances, (it) => it.answer);
  const [commonest] = [...byAnswer.values()].sort((one, other) => other.length - one.length);
  if (commonest.length > SEEDS * LARGEST_SHARE_OF_ONE_ANSWER) {
    return { Err: `${commonest.length} of ${SEEDS} seeds have the answer "${commonest[0].answer}", so it can be guessed. Vary more` };
  }
  const report = [
    `${SEEDS} seeds give ${byAnswer.size} different answers.`,
    ...instances.slice(0, 3).map(({ prompt, answer }, seed) => `Seed ${seed}: ${prompt}\nAnswer: ${answer}`),
    `The data of seed 0 begins: ${instances[0].json.slice(0, LONGEST_DATA_SHOWN)}`,
  ];
  return { Ok: { first_prompt: instances[0].prompt, report: report.join("\n\n") } };
}
