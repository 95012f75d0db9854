// What Rust calls. It is bound to a name that the page can neither list nor guess.

const CONTROL = {
  /** Before the first script. @param {PageTime} time */
  start(time) {
    setClock(time);
    beginStream();
  },
  hold: holdClock,
  advance: (/** @type {Order} */ order) => advance(order),
  rest: () => scene?.rest(),
};
