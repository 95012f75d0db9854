// The real web's noise: banners, pop-ups and latency. All of it follows from a seed, so runs repeat.
// It needs no markup and no style sheet, and is set by the data attributes of its own script tag:
//
//   data-seed         any text
//   data-cookies      the banner's sentence; its buttons are "Accept all" and "Essential only"
//   data-popup-title  a pop-up on the second or third page view, which "No thanks" closes
//   data-popup-text   the pop-up's sentence
//   data-pieces       a JSON list of pieces in any shape and wording, as `forge` draws them for each site

const Noise = (() => {
  /**
   * @typedef {object} Piece
   * @property {string} kind No two pieces of a site are of one kind.
   * @property {keyof typeof SHAPES} shape
   * @property {"top" | "bottom"} edge
   * @property {"left" | "right"} side
   * @property {string} title
   * @property {string} text
   * @property {string} accept The label of the button that agrees, and closes it too.
   * @property {string} dismiss The label of the button that declines.
   * @property {boolean} isDismissIcon Whether that is a cross, with the label as its accessible name.
   * @property {boolean} isAcceptFirst
   * @property {{paper: string, ink: string, accent: string, font: string, radius: number}} look
   * @property {number} view It shows from this page view on, until it is closed.
   * @property {number} delayMs
   */

  const { seed = "", cookies, popupTitle, popupText = "", pieces = "[]" } = document.currentScript?.dataset ?? {};
  const SHORTEST_DELAY_MS = 150;
  const LONGEST_DELAY_MS = 400;
  const PANEL = "box-sizing:border-box;border:0;border-radius:12px;font:15px/1.5 system-ui,sans-serif;";

  /**
   * @param {string} purpose
   * @returns {number} From 0 up to 1, and the same for the same seed and purpose.
   */
  function chance(purpose) {
    let hash = 0x811c9dc5;
    for (const byte of new TextEncoder().encode(`${purpose}:${seed}:noise`)) {
      hash = Math.imul(hash ^ byte, 0x01000193);
    }
    return (hash >>> 0) / 2 ** 32;
  }

  /**
   * @param {string} what
   * @returns {number} How often it has happened in this browser, this time included.
   */
  function count(what) {
    const times = Number(localStorage.getItem(`noise.${what}`)) + 1;
    localStorage.setItem(`noise.${what}`, String(times));
    return times;
  }

  /** @returns {Promise<void>} Settles when a server would have answered. */
  function delay() {
    const share = chance(`delay ${count("delays")}`);
    const ms = SHORTEST_DELAY_MS + share * (LONGEST_DELAY_MS - SHORTEST_DELAY_MS);
    return new Promise((resolve) => setTimeout(resolve, ms));
  }

  /**
   * @template {keyof HTMLElementTagNameMap} Tag
   * @param {Tag} tag
   * @param {string} style
   * @param {...(Node | string)} children
   */
  function make(tag, style, ...children) {
    const element = document.createElement(tag);
    element.style.cssText = style;
    element.append(...children);
    return element;
  }

  /**
   * @param {string} label
   * @param {string} colours
   * @param {() => void} onClick
   */
  function button(label, colours, onClick) {
    const shape = "flex:none;padding:9px 16px;border:1px solid #8a9099;border-radius:8px;font:inherit;cursor:pointer;";
    const element = make("button", shape + colours, label);
    element.addEventListener("click", onClick);
    return element;
  }

  /** @param {string} sentence */
  function showBanner(sentence) {
    const place = "position:fixed;z-index:1000;inset:auto 24px 20px;max-width:860px;margin:auto;padding:16px 20px;";
    const look = "display:flex;gap:12px;align-items:center;background:#20242b;color:#fff;box-shadow:0 8px 30px #0005";
    const banner = make("aside", PANEL + place + look, make("p", "flex:1;margin:0", sentence));
    /** @param {string} choice */
    const choose = (choice) => () => {
      localStorage.setItem("noise.cookies", choice);
      banner.remove();
    };
    banner.ariaLabel = "Cookies";
    banner.append(
      button("Essential only", "background:none;color:#fff", choose("essential")),
      button("Accept all", "background:#fff;color:#20242b", choose("all")),
    );
    document.body.append(banner);
  }

  /** @param {string} title */
  function showPopup(title) {
    const look = "width:420px;padding:32px;text-align:center;background:#fff;color:#20242b;box-shadow:0 20px 60px #0006";
    const popup = make(
      "dialog",
      PANEL + look,
      make("h2", "margin:0;color:inherit", title),
      make("p", "margin:12px 0 20px", popupText),
      button("No thanks", "background:#20242b;color:#fff", () => popup.close()),
    );
    popup.addEventListener("close", () => popup.remove());
    document.body.append(popup);
    popup.showModal();
  }

  /** @type {Record<"bar" | "strip" | "card" | "bubble" | "modal" | "drawer", (piece: Piece) => string>} */
  const SHAPES = {
    bar: ({ edge }) => `${edge}:16px;left:16px;right:16px;max-width:940px;margin:auto;padding:16px 20px;align-items:center`,
    strip: ({ edge }) => `${edge}:0;left:0;right:0;padding:8px 24px;align-items:center;border-radius:0`,
    card: ({ edge, side }) => `${edge}:20px;${side}:20px;width:360px;padding:20px;flex-direction:column`,
    bubble: ({ edge, side }) =>
      `${edge}:24px;${side}:24px;width:290px;padding:18px;flex-direction:column;border-radius:22px;border-${edge}-${side}-radius:2px`,
    modal: ({ edge }) => `inset:0;margin:${edge === "top" ? "12vh auto auto" : "auto"};width:460px;padding:32px;flex-direction:column`,
    drawer: ({ side }) =>
      `inset:0;margin:auto;margin-${side}:0;width:380px;height:100%;max-height:none;padding:56px 32px;flex-direction:column;border-radius:0`,
  };
  /** The site's own rules for buttons, headings and the like must not move a piece's way out. */
  const UNSTYLED = "all:revert;box-sizing:border-box;";
  const CROSS = `<svg aria-hidden="true" viewBox="0 0 14 14" style="display:block;width:14px;height:14px;margin:auto">
    <path d="M1 1l12 12M13 1L1 13" stroke="currentColor" stroke-width="2"/></svg>`;

  /** @param {Piece} piece */
  const isClosed = ({ kind }) => localStorage.getItem(`noise.closed.${kind}`) !== null;

  /**
   * @param {Piece} piece
   * @param {boolean} isRow
   * @param {() => void} close
   */
  function buttonsOf({ accept, dismiss, isDismissIcon, isAcceptFirst, look }, isRow, close) {
    const shape = `${UNSTYLED}flex:none;padding:8px 14px;border:1px solid;border-radius:${look.radius / 2}px;font:inherit;cursor:pointer;`;
    const yes = make("button", `${shape}border-color:${look.accent};background:${look.accent};color:${look.paper}`, accept);
    const no = make("button", `${shape}background:none;color:inherit`, dismiss);
    for (const element of [yes, no]) {
      element.addEventListener("click", close);
      // Closing a piece must neither take the focus from a field nor shut a menu that the visitor has opened.
      element.addEventListener("mousedown", (event) => event.preventDefault());
      for (const type of ["pointerdown", "mousedown", "click"]) element.addEventListener(type, (event) => event.stopPropagation());
    }
    if (isDismissIcon) {
      no.innerHTML = CROSS;
      no.ariaLabel = dismiss;
      no.style.cssText += `width:32px;height:32px;padding:0;border:0;${isRow ? "" : "position:absolute;top:10px;right:10px"}`;
    }
    const order = isAcceptFirst || isDismissIcon ? [yes, no] : [no, yes];
    return make("div", `${UNSTYLED}display:flex;flex-wrap:wrap;gap:10px;align-items:center`, ...order);
  }

  /** @param {Piece} piece */
  function showPiece(piece) {
    const { kind, shape, title, text, look } = piece;
    const [isRow, isModal] = [shape === "bar" || shape === "strip", shape === "modal" || shape === "drawer"];
    const heading = make("strong", `${UNSTYLED}${isRow ? "" : `padding-right:24px;font-size:${isModal ? 22 : 17}px`}`, title);
    const panel = make(
      isModal ? "dialog" : "aside",
      `${UNSTYLED}position:fixed;z-index:2147483000;display:flex;gap:12px;${isRow ? "flex-wrap:wrap" : "max-width:90vw"};border:0;` +
        `border-radius:${look.radius}px;background:${look.paper};color:${look.ink};font:15px/1.45 ${look.font};` +
        `box-shadow:0 6px 32px #0005;${SHAPES[shape](piece)}`,
      heading,
      make("p", `${UNSTYLED}margin:0;${isRow ? "flex:1 1 200px" : ""}`, text),
      buttonsOf(piece, isRow, close),
    );
    function close() {
      localStorage.setItem(`noise.closed.${kind}`, "1");
      if (panel instanceof HTMLDialogElement) panel.close();
      panel.remove();
    }
    panel.ariaLabel = title;
    panel.addEventListener("cancel", close);
    // Going back can restore a page as it was before the piece was closed on another.
    addEventListener("pageshow", () => isClosed(piece) && close());
    document.body.append(panel);
    if (panel instanceof HTMLDialogElement) panel.showModal();
  }

  /** @param {number} view */
  function schedulePieces(view) {
    for (const piece of /** @type {Piece[]} */ (JSON.parse(pieces))) {
      if (view < piece.view || isClosed(piece)) continue;
      // Only its first showing is late, or a piece that is ignored would slow every page down.
      if (view === piece.view && piece.delayMs) setTimeout(() => showPiece(piece), piece.delayMs);
      else showPiece(piece);
    }
  }

  function start() {
    // A frame is part of its page, and too small for noise of its own.
    if (window !== top) return;
    const view = count("views");
    if (cookies && !localStorage.getItem("noise.cookies")) showBanner(cookies);
    const popupView = chance("popup") < 0.5 ? 2 : 3;
    if (view === popupView && popupTitle) delay().then(() => showPopup(popupTitle));
    schedulePieces(view);
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();

  return { delay };
})();
