// What Rust calls.

/** @type {Record<string, (...args: any[]) => unknown>} */
const FUNCTIONS = {
  activity, aim, aimWheel, attach, beginAction, bestScroller, choose, clickKind, commit, dodgedTo, dragScrollBar,
  drawFrame, drewTypedText, dropFiles, dropPoint, editorShowsOtherThan, fillKind, focusOn, forgetPassingText,
  hasLeftBox, hasShutList, holdWindow, isClosedList, isOpenList, lastUsed, links, markdown, options, panelAround,
  paste, place, prepareBox, readBack, refocus, reveal, scrollToText, selectForTyping, setValue, shownChoice, snapshot,
  throughFrame, uncovered, wallSigns, wheelLanded, wheelOutcome, windowScroller,
};

Object.assign(globalThis, {
  webforge: {
    adoptChooserField,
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
