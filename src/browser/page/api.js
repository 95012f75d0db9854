// What Rust calls.

/** @type {Record<string, (...args: any[]) => unknown>} */
const FUNCTIONS = {
  activity, aim, beginAction, bestScroller, choose, clickKind, dropPoint, fillKind, focusOn, links, markdown,
  options, readBack, reveal, scrollOne, scrollToText, selectForTyping, setValue, snapshot, throughFrame,
  uncovered,
};

/** Half an emoji is not valid in Rust's strings. @type {(key: string, value: unknown) => unknown} */
const wellFormed = (_key, value) => (typeof value === "string" ? value.toWellFormed() : value);

Object.assign(globalThis, {
  webforge: {
    adoptShadowRoot,
    elementById,
    /** Answers with JSON text, which crosses the protocol faster than objects do. @type {(name: string, args: unknown[]) => Promise<string>} */
    async call(name, args) {
      openChannel();
      forgetLayout();
      try {
        return JSON.stringify({ Ok: (await FUNCTIONS[name](...args)) ?? null }, wellFormed);
      } catch (error) {
        if (error instanceof Refusal) return JSON.stringify({ Err: error.message }, wellFormed);
        throw error;
      }
    },
  },
});
