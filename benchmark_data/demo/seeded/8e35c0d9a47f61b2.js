// Second Coat: the room, the paints' coverage and the calculator's allowances follow from the seed.

/** @param {number} seed */
function instance(seed) {
  const { between, pick, shuffled } = diceFor(seed);
  // They all differ, so the wrong paint gives the wrong answer.
  const coverages = shuffled([8, 9, 10, 11, 12, 13, 14, 15]);
  const paints = shuffled([
    { name: "Everyday Matt", colour: "#f0b9a0", rooms: ["living room", "bedroom"] },
    { name: "Steamproof Satin", colour: "#7fc4c0", rooms: ["kitchen", "bathroom"] },
    { name: "Scuffproof Eggshell", colour: "#8d9be0", rooms: ["hallway", "playroom"] },
  ]).map((paint, index) => ({ ...paint, coverage: coverages[index] }));
  const allowances = { door: between(17, 21) / 10, window: between(11, 16) / 10, waste: between(105, 112) / 100 };
  const paint = pick(paints);
  const room = pick(paint.rooms);
  /** @type {(count: number, thing: string) => string} */
  const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;

  for (;;) {
    const [length, width, height] = [between(42, 78) / 10, between(26, 41) / 10, between(23, 32) / 10];
    const [doors, windows, coats] = [between(1, 2), between(1, 4), between(1, 3)];
    const area = 2 * (length + width) * height - doors * allowances.door - windows * allowances.window;
    const hundredths = ((area * coats) / paint.coverage) * allowances.waste * 100;
    // On a half, the rounding would decide. With one decimal, the answer could be a measure in the prompt.
    if (Math.abs((hundredths % 1) - 0.5) < 0.01 || Math.round(hundredths) % 10 === 0) continue;
    const prompt =
      `My ${room} is ${length} m long, ${width} m wide and ${height} m high, with ${counted(doors, "door")} and ` +
      `${counted(windows, "window")}. How many litres does Second Coat's calculator say that I need for ` +
      `${counted(coats, "coat")} of the paint that it sells for such a room? Answer with the number alone.`;
    return { data: { paints, allowances }, prompt, answer: (hundredths / 100).toFixed(2) };
  }
}

/**
 * A unit and a decimal comma are fine. A second number is a second guess.
 * @param {string} given
 * @param {string} expected
 */
function isRight(given, expected) {
  const numbers = given.normalize("NFKC").match(/-?\d+(?:[.,]\d+)*/g) ?? [];
  return numbers.length > 0 && numbers.every((number) => Number(number.replace(",", ".")) === Number(expected));
}
