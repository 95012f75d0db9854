/**
 * A code or a number may stand in a sentence if no other does, so a list of guesses never passes.
 * @param {string} given
 * @param {Instance} instance
 * @param {AnswerForm} form
 */
function checkAnswer(given, instance, { codePrefix, hasValue }) {
  /** Without the quotes, emphasis and punctuation that may stand around it. @param {string} text */
  const plain = (text) =>
    text.normalize("NFKC").toLowerCase().replaceAll("−", "-").replace(/^[\s"'`*,;:]+|[\s"'`*,;.]+$/g, "");

  /** Each number in one spelling, with the word after it. @param {string} text */
  function quantities(text) {
    const found = text.replace(/[$€£¥%]/g, "").matchAll(/(-?)(\d{1,3}(?:,\d{3})+(?!\d)|\d*(?=\.\d)|\d+)(?:\.(\d+))?\s*(\p{L}*)/gu);
    return [...found].map(([, sign, whole, fraction = "", unit]) => ({
      number: `${sign}${BigInt(whole.replaceAll(",", ""))}.${fraction.replace(/0+$/, "")}`,
      unit,
    }));
  }

  /** @type {(said: string, right: string) => boolean} */
  function isSame(said, right) {
    if (!/^-?[$€£¥]?[\d,]+(\.\d+)?\s*[%€\p{L}]*$/u.test(right)) {
      const compact = (/** @type {string} */ text) => text.replace(/\b0(?=\d:\d\d)|\s/g, "");
      return compact(said) === compact(right);
    }
    const [[ours], theirs] = [quantities(right), quantities(said)];
    const isScaled = (/** @type {string} */ unit) => /^(k|hundred|thousand|million|billion)$/.test(unit);
    return theirs.length > 0 && theirs.every(({ number, unit }) => number === ours.number && (ours.unit ? unit === ours.unit : !isScaled(unit)));
  }

  // Sums of decimals leave a tail such as 0.30000000000000004.
  const value = String(typeof instance.answer === "number" ? Number(instance.answer.toFixed(6)) : instance.answer);
  const code = codePrefix && operationCode(codePrefix, instance.state);
  const anyCode = new RegExp(`${codePrefix}-[a-z0-9]{4}-[a-z0-9]{4}`, "gi");
  const codes = given.match(anyCode) ?? [];
  const hasCode = !code || (codes.length > 0 && codes.every((it) => it.toUpperCase() === code));
  const rest = code ? given.replace(anyCode, "") : given;
  const correct = hasCode && (!hasValue || isSame(plain(rest), plain(value)));
  return { correct, reason: `The right answer is ${[code, hasValue && value].filter(Boolean).join(", ")}.` };
}
