// What the browser says when it stops a form from being sent. It says that in a bubble, which is no part of the page.

/** Fields that failed the browser's checks during the action, each with whether the page left it to the browser to say so. @type {Map<EventTarget | null, () => boolean>} */
const invalid = new Map();

/** @param {Event} event */
function noteInvalid(event) {
  invalid.set(event.target, () => !event.defaultPrevented);
  // After the page's own listeners.
  if (IS_VIRTUAL && !ask("checking")) event.target?.addEventListener("invalid", withholdBubble, { once: true });
}

/** It fades in and out by the real clock, so on the virtual one the field only gets the focus. @param {Event} event */
function withholdBubble(event) {
  if (event.defaultPrevented) return;
  event.preventDefault();
  const isFirst = !withheldFor.has(focusedElement());
  invalid.set(event.target, () => true);
  withheldFor.add(event.target);
  if (isFirst && event.target instanceof HTMLElement) event.target.focus();
}

/** @type {Set<EventTarget | null>} */
const withheldFor = new Set();

function forgetInvalid() {
  invalid.clear();
  withheldFor.clear();
}

/** @param {boolean} mayName */
function complaint(mayName) {
  const field = focusedElement();
  if (!field || !isField(field) || !invalid.get(field)?.() || !field.validationMessage) return "";
  return `The form was not sent. The browser says of ${mayName ? describe(field) : "the field that has the focus"}: ${field.validationMessage}`;
}
