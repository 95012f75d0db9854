/**
 * The whole answer is compared, so a list of guesses never passes.
 * @param {string} given
 * @param {Instance} instance
 * @param {AnswerForm} form
 */
function checkAnswer(given, instance, { codePrefix, hasValue }) {
  /** Without the quotes, emphasis and punctuation that may stand around it. @param {string} text */
  const plain = (text) =>
    text.normalize("NFKC").toLowerCase().replaceAll("−", "-").replace(/^[\s"'`*,;:]+|[\s"'`*,;.]+$/g, "");

  /** A number in one spelling, and the word after it. @param {string} text */
  function quantity(text) {
    const bare = text.replace(/[$€£¥%]/g, "").trim();
    const [, sign, whole, fraction = "", unit] = /^(-?)(\d{1,3}(?:,\d{3})+|\d+)(?:\.(\d+))?\s*(\p{L}*)$/u.exec(bare) ?? [];
    return whole ? { number: `${sign}${BigInt(whole.replaceAll(",", ""))}.${fraction.replace(/0+$/, "")}`, unit } : null;
  }

  /** @type {(said: string, right: string) => boolean} */
  function isSame(said, right) {
    const [ours, theirs] = [quantity(right), quantity(said)];
    if (!ours) return said.replace(/\s/g, "") === right.replace(/\s/g, "");
    if (theirs?.number !== ours.number) return false;
    return ours.unit ? theirs.unit === ours.unit : !/^(k|hundred|thousand|million|billion)$/.test(theirs.unit);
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
