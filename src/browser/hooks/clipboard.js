// The attempt's own clipboard, which `context/clipboard.rs` shares among its frames. It holds text, by media type.

const { parse: parseJson, stringify: toJson } = JSON;
const { execCommand: nativeCommand } = Document.prototype;
const [PLAIN_TEXT, MARKUP] = ["text/plain", "text/html"];
const LIKE_INPUT = { bubbles: true, cancelable: true, composed: true };

const reportClipboard = takeBinding(SETTINGS.clipboardBinding);

/** @type {Record<string, string>} */
let clipboard = {};
listen(performance, SETTINGS.clipboardBinding, (event) => (clipboard = parseJson(event.detail || "{}")));

/** @param {Record<string, string>} contents */
function putOnClipboard(contents) {
  clipboard = contents;
  reportClipboard?.(toJson(contents));
}

/** A document that has only just loaded may not have been told yet. @returns {Promise<Record<string, string>>} */
const readClipboard = () =>
  new Promise((resolve) => {
    if (!reportClipboard) return resolve(clipboard);
    apply(nativeListen, performance, [SETTINGS.clipboardBinding, () => resolve(clipboard), { once: true }]);
    reportClipboard("");
  });

/** @type {(data: DataTransfer) => Record<string, string>} */
function contentsOf(data) {
  /** @type {Record<string, string>} */
  const contents = {};
  for (let i = 0; i < data.types.length; i++) contents[data.types[i]] = data.getData(data.types[i]);
  return contents;
}

/** @returns {Record<string, string>} */
function selectedContents() {
  const selection = getSelection();
  let field = document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  if (!selection || !`${selection}` || (field instanceof HTMLInputElement && field.type === "password")) return {};
  // A selection inside a field counts as collapsed, and has no markup.
  if (selection.isCollapsed) return { [PLAIN_TEXT]: `${selection}` };
  const holder = document.createElement("div");
  holder.append(selection.getRangeAt(0).cloneContents());
  return { [PLAIN_TEXT]: `${selection}`, [MARKUP]: holder.innerHTML };
}

/** Any of the page's listeners may be the last to run, so the outcome is worked out after each. @param {ClipboardEvent} event */
function onCopy(event) {
  const [before, data, path] = [clipboard, event.clipboardData, apply(nativePath, event, [])];
  if (!event.isTrusted || !data) return;
  const update = (/** @type {Event} */ heard) => {
    if (heard !== event) return;
    const offered = event.defaultPrevented ? contentsOf(data) : selectedContents();
    const contents = ownKeys(offered).length ? offered : before;
    if (toJson(contents) !== toJson(clipboard)) putOnClipboard(contents);
  };
  update(event);
  for (let i = 0; i < path.length; i++) apply(nativeListen, path[i], [event.type, update, { once: true }]);
}
listenOnWindow("copy", onCopy);
listenOnWindow("cut", onCopy);

let isPasting = false;
listenOnWindow("input", (event) => isPasting && defineProperty(event, "inputType", { value: "insertFromPaste" }));

/** Does what Chromium does when nobody cancels a paste. @type {(target: any, dataTransfer: DataTransfer) => void} */
function insertClipboard(target, dataTransfer) {
  const [data, markup] = [clipboard[PLAIN_TEXT] ?? "", target.isContentEditable && clipboard[MARKUP]];
  const payload = target.isContentEditable ? { dataTransfer } : { data };
  const announcement = new InputEvent("beforeinput", { ...LIKE_INPUT, ...payload, inputType: "insertFromPaste" });
  if (!(data || markup) || !apply(nativeDispatch, target, [announcement])) return;
  isPasting = true;
  try {
    apply(nativeCommand, document, markup ? ["insertHTML", false, markup] : ["insertText", false, data]);
  } catch {
    // The site takes only Trusted Types as markup.
    apply(nativeCommand, document, ["insertText", false, data]);
  }
  isPasting = false;
}

listenOnWindow("paste", (event) => {
  if (!event.isTrusted) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  const [clipboardData, types, target] = [new DataTransfer(), ownKeys(clipboard), apply(nativePath, event, [])[0]];
  for (let i = 0; i < types.length; i++) clipboardData.setData(types[i], clipboard[types[i]]);
  const own = new ClipboardEvent("paste", { ...LIKE_INPUT, clipboardData });
  if (apply(nativeDispatch, target, [own])) insertClipboard(target, clipboardData);
});

const clipboardMethods = window.Clipboard?.prototype;
intercept(clipboardMethods, "writeText", async (_native, _self, args) => putOnClipboard({ [PLAIN_TEXT]: `${args[0]}` }));
intercept(clipboardMethods, "readText", async () => (await readClipboard())[PLAIN_TEXT] ?? "");
intercept(clipboardMethods, "write", async (_native, _self, args) => {
  /** @type {[ClipboardItem | undefined, Record<string, string>]} */
  const [item, contents] = [args[0][0], {}];
  for (let i = 0; item && i < item.types.length; i++) {
    if (!holds(item.types[i], "image/")) contents[item.types[i]] = await (await item.getType(item.types[i])).text();
  }
  putOnClipboard(contents);
});
intercept(clipboardMethods, "read", async () => {
  const contents = await readClipboard();
  /** @type {[string[], Record<string, Blob>]} */
  const [types, blobs] = [ownKeys(contents), {}];
  for (let i = 0; i < types.length; i++) blobs[types[i]] = new Blob([contents[types[i]]], { type: types[i] });
  return types.length ? [new ClipboardItem(blobs)] : [];
});

// The real permission to read stays denied, and pages that ask first hear of the one to write.
intercept(window.Permissions?.prototype, "query", (native, self, args) =>
  apply(native, self, args[0]?.name === "clipboard-read" ? [{ name: "clipboard-write" }] : args),
);
