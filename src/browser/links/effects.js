// Notices what a page does. An attempt counts even if it changes nothing, as emptying a form that is empty does.

/** @typedef {(effect: string) => void} Note */

/** They would stop the page, or take it away, so they are noted and not done. @type {() => [any, string][]} */
const heldBackMethods = () => [
  [window, "alert confirm prompt open close print"],
  [History.prototype, "back forward go"],
  [Navigator.prototype, "share"],
  [HTMLFormElement.prototype, "submit"],
];

/** @type {() => [any, string][]} */
const notedMethods = () => [
  [window, "fetch scroll scrollTo scrollBy postMessage"],
  [XMLHttpRequest.prototype, "send"],
  [WebSocket.prototype, "send"],
  [Navigator.prototype, "sendBeacon"],
  [Storage.prototype, "getItem setItem removeItem clear"],
  [IDBDatabase.prototype, "transaction"],
  [window.Clipboard?.prototype, "write writeText"],
  [Document.prototype, "execCommand"],
  [Selection.prototype, "addRange selectAllChildren"],
  [URL, "createObjectURL"],
  [Element.prototype, "scroll scrollTo scrollBy scrollIntoView animate requestFullscreen"],
  [HTMLElement.prototype, "click focus showPopover hidePopover togglePopover"],
  [HTMLDialogElement.prototype, "close"],
  [HTMLFormElement.prototype, "requestSubmit reset reportValidity checkValidity"],
  [HTMLInputElement.prototype, "select showPicker stepUp stepDown"],
  [HTMLMediaElement.prototype, "play pause"],
  [CanvasRenderingContext2D.prototype, "clearRect fillRect fill stroke fillText drawImage putImageData"],
  [CSSStyleSheet.prototype, "insertRule replaceSync"],
];

/**
 * Reading counts too: a handler that finds a field empty, or no window around its own, may rightly stop there.
 * @type {() => [any, string][]}
 */
const notedProperties = () => [
  [window, "parent opener"],
  [Document.prototype, "cookie"],
  [Element.prototype, "scrollTop scrollLeft"],
  [HTMLInputElement.prototype, "value checked"],
  [HTMLTextAreaElement.prototype, "value"],
  [HTMLSelectElement.prototype, "value selectedIndex"],
  [HTMLOptionElement.prototype, "selected"],
  [StyleSheet.prototype, "disabled"],
];

/** Gives the functions that undo it. @type {(members: [any, string][], note: Note, goesAhead: boolean) => (() => void)[]} */
function watchMembers(members, note, goesAhead) {
  /** @type {(owner: any, name: string) => (() => void)[]} */
  const watch = (owner, name) => {
    const original = owner && Object.getOwnPropertyDescriptor(owner, name);
    if (!original) return [];
    const watched = { ...original };
    for (const part of /** @type {const} */ (["value", "get", "set"])) {
      if (typeof original[part] !== "function") continue;
      watched[part] = new Proxy(original[part], {
        apply(native, self, args) {
          note(`${part} of ${name}`);
          return goesAhead ? Reflect.apply(native, self, args) : null;
        },
      });
    }
    Reflect.defineProperty(owner, name, watched);
    return [() => Reflect.defineProperty(owner, name, original)];
  };
  return members.flatMap(([owner, names]) => names.split(" ").flatMap((name) => watch(owner, name)));
}

/** Each node's changes are told from another's. @type {(note: Note) => () => void} */
function watchTrees(note) {
  const numbers = new Map();
  const observer = new MutationObserver((records) => {
    for (const { target, type, attributeName, oldValue } of records) {
      if (!numbers.has(target)) numbers.set(target, numbers.size);
      const isSame = attributeName && /** @type {Element} */ (target).getAttribute(attributeName) === oldValue;
      note(`${attributeName ?? type} of node ${numbers.get(target)}${isSame ? ", unchanged" : ""}`);
    }
  });
  for (const tree of treesOf()) observer.observe(tree, { subtree: true, childList: true, characterData: true, attributeOldValue: true });
  return () => observer.disconnect();
}

/** Keeps the document in place. To go where the link's own address leads is no effect. @type {(link: HTMLAnchorElement, note: Note) => () => void} */
function watchNavigation(link, note) {
  const [{ navigation }, ownAddress] = [/** @type {any} */ (window), link.href];
  const onNavigate = (/** @type {any} */ event) => {
    if (event.navigationType === "reload" || event.destination.url !== ownAddress) note("navigation");
    if (!event.destination.sameDocument) event.preventDefault();
  };
  navigation.addEventListener("navigate", onNavigate);
  return () => navigation.removeEventListener("navigate", onNavigate);
}

/** A script can also write to it as to any object. */
const storedEntries = () => [localStorage, sessionStorage].flatMap((storage) => Object.entries(storage));

/** Gives the function that ends it. @type {(link: HTMLAnchorElement, note: Note) => () => void} */
function watchEffects(link, note) {
  const endings = [
    ...watchMembers(heldBackMethods(), note, false),
    ...watchMembers([...notedMethods(), ...notedProperties()], note, true),
    watchTrees(note),
    watchNavigation(link, note),
  ];
  return () => endings.forEach((end) => end());
}
