// Cirrus Deck: the services, their error rates and releases, the region and the incident follow from the seed.

/** @param {number} seed */
function instance(seed) {
  const { between, pick, shuffled } = diceFor(seed);
  const TEAMS = {
    gateway: "Edge", accounts: "Identity", search: "Discovery", invoicing: "Payments", mailer: "Growth",
    checkout: "Payments", catalogue: "Discovery", sessions: "Identity", uploads: "Media", webhooks: "Edge",
  };
  const teams = shuffled(Object.entries(TEAMS)).slice(0, 5);
  const regions = shuffled(["Dublin", "Oregon", "Mumbai", "Sydney", "Toronto", "Osaka"]).slice(0, 2);
  // Each region has another worst service, so the wrong series leads to a decoy.
  const worstOf = shuffled([...teams.keys()]).slice(0, regions.length);

  /**
   * No two share a whole percent, so they are at least 0.6 apart: five times what the eye may be off.
   * @param {number} worst
   */
  function errorRates(worst) {
    const highest = between(5, 7);
    const percents = shuffled([...Array(highest).keys()]).slice(0, teams.length - 1).toSpliced(worst, 0, highest);
    // The odd hundredths above 20 keep a rate from looking like part of a version.
    return percents.map((percent) => (percent * 100 + 21 + 2 * between(0, 19)) / 100);
  }

  /**
   * Newest first. Of those before the live one, at least two passed, so there is a choice to make.
   * @param {boolean} isLiveFailing
   */
  function releases(isLiveFailing) {
    const passes = [!isLiveFailing, ...shuffled([true, true, false, pick([true, false])])];
    const major = between(1, 9);
    let [minor, day] = [between(12, 19), between(26, 30)];
    return passes.map((passed) => {
      [minor, day] = [minor - between(1, 2), day - between(2, 5)];
      return { version: `v${major}.${minor}.${between(0, 9)}`, built: `${day} Apr`, checks: passed ? "Passed" : "Failed" };
    });
  }

  const errors = Object.fromEntries(regions.map((region, index) => [region, errorRates(worstOf[index])]));
  const services = teams.map(([id, team], index) => ({ id, team, releases: releases(worstOf.includes(index) || pick([true, false])) }));
  const asked = between(0, regions.length - 1);
  const service = services[worstOf[asked]];
  const version = service.releases.find(({ checks }) => checks === "Passed")?.version;
  const incident = `INC-${between(1000, 9999)}`;
  const prompt =
    `In Cirrus Deck, find the service with the highest error rate in the ${regions[asked]} region. Roll it back to its ` +
    `newest release that passed the health checks, under incident ${incident}, and pause its automatic deploys as you ` +
    "do so. Answer with the change code.";
  return { data: { services, errors }, prompt, answer: operationCode("CHG", { service: service.id, version, incident, pause: true }) };
}

/**
 * Case, spacing and words around the code are fine. A second code, with or without its prefix, is a second guess.
 * @param {string} given
 * @param {string} expected
 */
function isRight(given, expected) {
  const text = given.normalize("NFKC").toUpperCase().replace(/\s*\p{Pd}\s*/gu, "-");
  const codes = text.match(/CHG[\s-]*[A-Z\d]{4}[\s-]*[A-Z\d]{4,}|\b[2-9A-HJ-NP-Z]{4}-[2-9A-HJ-NP-Z]{4}\b/g) ?? [];
  /** @param {string} code */
  const letters = (code) => code.replace(/[\s-]/g, "");
  return codes.length > 0 && codes.every((code) => letters(code) === letters(expected));
}
