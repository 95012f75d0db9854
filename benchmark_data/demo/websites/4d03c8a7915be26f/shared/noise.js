// The real web's noise: a cookie banner, a pop-up and latency. All of it follows from a seed, so runs repeat.
// It needs no markup and no style sheet, and is set by the data attributes of its own script tag:
//
//   data-seed         any text
//   data-cookies      the banner's sentence; its buttons are "Accept all" and "Essential only"
//   data-popup-title  a pop-up on the second or third page view, which "No thanks" closes
//   data-popup-text   the pop-up's sentence

const Noise = (() => {
  const { seed = "", cookies, popupTitle, popupText = "" } = document.currentScript?.dataset ?? {};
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

  function start() {
    if (cookies && !localStorage.getItem("noise.cookies")) showBanner(cookies);
    const popupView = chance("popup") < 0.5 ? 2 : 3;
    if (count("views") === popupView && popupTitle) delay().then(() => showPopup(popupTitle));
  }

  if (document.readyState === "loading") document.addEventListener("DOMContentLoaded", start);
  else start();

  return { delay };
})();
