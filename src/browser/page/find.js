// Finds text anywhere in the frame, and scrolls to it.

/** The places where the text is drawn. It may run through several elements. @param {string} text */
function rangesOf(text) {
  const squeeze = (/** @type {string} */ it) => it.replace(/\s+/g, "").toLowerCase();
  const wanted = squeeze(text);
  if (!wanted || !document.documentElement) return [];
  /** @type {{node: Node, start: number}[]} */
  const nodes = [];
  let all = "";
  /** @param {Element} element */
  const gather = (element) => {
    if (UNREAD_TAGS.has(element.localName)) return;
    listenedUses(element);
    for (const node of childrenOf(element)) {
      if (node instanceof Element) gather(node);
      else if (node instanceof Text && /\S/.test(node.data)) {
        nodes.push({ node, start: all.length });
        all += squeeze(node.data);
      }
    }
  };
  gather(document.documentElement);
  const ranges = [];
  for (let at = all.indexOf(wanted); at >= 0 && ranges.length < 200; at = all.indexOf(wanted, at + wanted.length)) {
    const { node, start } = /** @type {{node: Text, start: number}} */ (nodes.findLast((entry) => entry.start <= at));
    const parent = parentOf(node);
    // Content that fades in as it is scrolled to is transparent until then.
    const isDrawn = parent && (isRendered(parent) || parent.checkVisibility({ visibilityProperty: true }));
    if (!isDrawn || !showsOwnText(parent)) continue;
    const offset = node.data.matchAll(/\S/g).drop(at - start).next().value?.index ?? 0;
    const range = new Range();
    range.setStart(node, offset);
    range.setEnd(node, Math.min(offset + 1, node.length));
    if (range.getClientRects().length) ranges.push({ range, parent });
  }
  return ranges;
}

let lastSearch = { text: "", match: 0 };

/** Scrolls to the text; asked again, to its next match. @param {string} text */
function scrollToText(text) {
  const everywhere = rangesOf(text);
  const inDialog = backdrop() ? everywhere.filter(({ parent }) => fixedLayerOf(parent)) : [];
  const matches = inDialog.length ? inDialog : everywhere;
  if (!matches.length) return null;
  const match = lastSearch.text === text ? (lastSearch.match + 1) % matches.length : 0;
  lastSearch = { text, match };
  const { range, parent } = matches[match];
  const boxed = lineage(parent).find((it) => it.checkVisibility()) ?? parent;
  boxed.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  // In a long text, the element's middle may be far from the match.
  const scroller = lineage(parent).find((it) => isScrollPanel(it, getComputedStyle(it)));
  const view = intersect(scroller?.getBoundingClientRect() ?? EVERYWHERE, viewportBox());
  const rect = range.getBoundingClientRect();
  if (rect.top < view.top || rect.bottom > view.bottom) {
    (scroller ?? window).scrollBy({ top: rect.top - pointIn(view).y, behavior: "instant" });
  }
  // A tall bar that stays put may lie over the middle.
  for (const block of /** @type {const} */ (["end", "start", "center"])) {
    if (!isObscured(parent, [range.getBoundingClientRect()]) || boxed.getBoundingClientRect().height > innerHeight / 2) break;
    boxed.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
  }
  return { match: match + 1, matches: matches.length };
}
