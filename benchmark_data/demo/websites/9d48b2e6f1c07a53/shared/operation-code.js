// Derives an operation code from the state that a visitor built up. It knows no right state: every state has a
// code, and only the ground truth tells the right one from a decoy. docs/solutions.md specifies the derivation.

/**
 * @param {string} prefix Starts the code, as "ORD" does in "ORD-7K2M-X9QD".
 * @param {unknown} state All that the task asks for, and nothing that it leaves open.
 * @returns {string}
 */
function operationCode(prefix, state) {
  const ALPHABET = "23456789ABCDEFGHJKLMNPQRSTUVWXYZ";

  /** @param {string} text */
  function plainText(text) {
    const plain = text.normalize("NFKC").toLowerCase().split(/[ \t\n\f\r]+/).filter(Boolean).join(" ");
    return /^-?\d+\.\d+$/.test(plain) ? plain.replace(/\.?0*$/, "") : plain;
  }

  /** @param {number} number */
  function plainNumber(number) {
    if (Number.isInteger(number)) return String(BigInt(number));
    return String((Math.sign(number) * Math.round(Math.abs(number) * 1e6)) / 1e6);
  }

  /**
   * @param {unknown} value
   * @returns {string} Empty for a value that says nothing.
   */
  function canonical(value) {
    if (value === null || value === undefined || value === false) return "";
    if (typeof value !== "object") {
      const text = plainText(typeof value === "number" ? plainNumber(value) : String(value));
      return text && JSON.stringify(text);
    }
    const isList = Array.isArray(value);
    const parts = Object.entries(value).flatMap(([key, inner]) => {
      const text = canonical(inner);
      if (!text) return [];
      return isList ? text : `${JSON.stringify(plainText(key))}:${text}`;
    });
    const joined = parts.sort().join(",");
    return joined && (isList ? `[${joined}]` : `{${joined}}`);
  }

  // FNV-1a, because crypto.subtle is missing wherever a site is served over plain HTTP by name.
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(`${prefix}:${canonical(state)}`)) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  }
  // Without this, states that differ only near their end would have codes that look alike.
  hash = BigInt.asUintN(64, (hash ^ (hash >> 32n)) * 0x9e3779b97f4a7c15n);

  const letters = Array.from({ length: 8 }, (_, i) => ALPHABET[Number((hash >> BigInt(59 - 5 * i)) & 31n)]);
  return `${prefix}-${letters.slice(0, 4).join("")}-${letters.slice(4).join("")}`;
}
