// What only the page's world knows about an element: its listeners, and its closed shadow root.

/** What a listener for each event says that a person can do with the element. @type {Record<string, string>} */
const USES = {
  click: "click",
  dblclick: "double",
  contextmenu: "menu",
  mousedown: "press",
  mouseup: "press",
  pointerdown: "press",
  pointerup: "press",
  mouseenter: "hover",
  mouseover: "hover",
  pointerenter: "hover",
  dragover: "drop",
  drop: "drop",
  change: "commit",
  input: "follow",
  keyup: "follow",
  focus: "follow",
  blur: "follow",
  wheel: "wheel",
  mousewheel: "wheel",
  animationend: "ending",
  transitionend: "ending",
};
/** The same, for the handlers that React is given. @type {Record<string, string>} */
const PROP_USES = {
  onDoubleClick: "double",
  onContextMenu: "menu",
  onMouseDown: "press",
  onPointerDown: "press",
  onMouseEnter: "hover",
  onMouseOver: "hover",
  onDrop: "drop",
  onWheel: "wheel",
  onAnimationEnd: "ending",
  onTransitionEnd: "ending",
};
const PROP_NAMES = ownKeys(PROP_USES);
const DELEGATED_TYPES = ["click", "dblclick", "contextmenu", "mousedown"];
const USE_TYPES = Object.keys(USES);
const HANDLER_NAMES = USE_TYPES.map((type) => `on${type}`);

/** @type {WeakMap<EventTarget, {type: string, listener: unknown}[]>} */
const added = hardened(new WeakMap());
/** @type {WeakMap<Element, ShadowRoot>} */
const closedRoots = hardened(new WeakMap());

intercept(EventTarget.prototype, "addEventListener", (native, self, args) => {
  const result = apply(native, self, args);
  if (self && typeof USES[args[0]] === "string" && args[1]) {
    const listeners = added.get(self) ?? [];
    listeners[listeners.length] = { type: args[0], listener: args[1] };
    added.set(self, listeners);
  }
  return result;
});

intercept(EventTarget.prototype, "removeEventListener", (native, self, args) => {
  const listeners = added.get(self) ?? [];
  for (let i = listeners.length - 1; i >= 0; i--) {
    if (listeners[i].type !== args[0] || listeners[i].listener !== args[1]) continue;
    listeners[i] = listeners[listeners.length - 1];
    listeners.length--;
  }
  return apply(native, self, args);
});

/**
 * jQuery keeps the selectors of delegated handlers, so the elements that they serve can be told exactly.
 * @param {Element} element
 */
function delegatedUses(element) {
  const eventsOf = /** @type {any} */ (window).jQuery?._data;
  let uses = "";
  for (let node = eventsOf && element.parentNode; node; node = node.parentNode) {
    const events = eventsOf(node, "events");
    for (let i = 0; events && i < DELEGATED_TYPES.length; i++) {
      for (const { selector } of events[DELEGATED_TYPES[i]] ?? []) {
        if (selector && element.matches(selector)) uses += `${USES[DELEGATED_TYPES[i]]} `;
      }
    }
  }
  return uses;
}

/** @param {any} element */
function usesOf(element) {
  let uses = closedRoots.has(element) ? "shadow " : "";
  try {
    const listeners = added.get(element) ?? [];
    for (let i = 0; i < listeners.length; i++) uses += `${USES[listeners[i].type]} `;
    for (let i = 0; i < USE_TYPES.length; i++) if (element[HANDLER_NAMES[i]]) uses += `${USES[USE_TYPES[i]]} `;
    // React listens at the root, and leaves each element's handlers on the element.
    for (const key of ownKeys(element)) {
      // So do Solid and Svelte.
      if (key === "$$click" || key === "__click") uses += "click ";
      if (key.startsWith("_reactListening")) return "";
      if (!key.startsWith("__reactProps")) continue;
      for (let i = 0; i < PROP_NAMES.length; i++) if (element[key][PROP_NAMES[i]]) uses += `${PROP_USES[PROP_NAMES[i]]} `;
    }
    uses += delegatedUses(element);
  } catch {
    // The page broke a built-in, or has a selector that only jQuery knows. What was found still holds.
  }
  return uses;
}

answerTo("uses", usesOf);

intercept(Element.prototype, "attachShadow", (native, self, args) => {
  const root = apply(native, self, args);
  if (root.mode === "closed") {
    closedRoots.set(self, root);
    // From the window, an event's path ends at the host.
    listen(root, `${SETTINGS.channel}uses`, (event) => reply(usesOf(apply(nativePath, event, [])[0]) || " "));
  }
  return root;
});

// On its way to the window alone, an event hands a closed root to another world as it is.
answerTo("shadow", (host) => {
  const relatedTarget = closedRoots.get(host);
  apply(nativeDispatch, window, [new NativeFocusEvent(`${SETTINGS.channel}reply`, { relatedTarget })]);
  return "";
});
