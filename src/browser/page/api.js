// What Rust calls.

/** @type {Record<string, (...args: any[]) => unknown>} */
const FUNCTIONS = {
  activity, aim, beginAction, bestScroller, choose, clickKind, commit, dodgedTo, drewTypedText, dropPoint, fillKind,
  focusOn, forgetPassingText, lastUsed, links, markdown, options, place, readBack, reveal, scrollOne, scrollToText,
  selectForTyping, setValue, snapshot, throughFrame, uncovered,
};

Object.assign(globalThis, {
  webforge: {
    adoptShadowRoot,
    elementIfPresent,
    /** Answers with JSON text, which crosses the protocol faster than objects do. @type {(name: string, args: unknown[]) => Promise<string>} */
    async call(name, args) {
      openChannel();
      forgetLayout();
      try {
        return JSON.stringify({ Ok: (await FUNCTIONS[name](...args)) ?? null });
      } catch (error) {
        if (error instanceof Refusal) return JSON.stringify({ Err: error.message });
        throw error;
      }
    },
  },
});
