// What Rust calls.

/** @type {Record<string, (...args: any[]) => unknown>} */
const FUNCTIONS = {
  activity, aim, aimWheel, attach, beginAction, bestScroller, choose, clickKind, commit, dodgedTo, dragScrollBar,
  drawFrame, drewTypedText, dropFiles, dropPoint, editorShowsOtherThan, expectScroll, fillKind, finishOpening, focusKind,
  focusOn, forgetPassingText, hasLeftBox, hasShutList, highlightOption, holdWindow, isClosedList, isCssImageAt,
  isOpenList, lastUsed, links, markdown, options, panelAround, paste, place, popUp, prepareBox, readBack, refocus, reveal,
  scrollEnded, scrollToText, selectForTyping, setValue, shownChoice, snapshot, throughFrame, tookInput, typeIntoPicker,
  uncovered, wallSigns, wheelLanded, wheelOutcome, windowScroller,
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
