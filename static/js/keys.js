// Keyboard shortcuts. A key goes to the nearest element around the focus that has a use for it,
// and never out of a dialog.

import { $$ } from "./dom.js";

const scopes = new WeakMap();
const TYPING = "textarea, select, input:not([type=radio], [type=checkbox], [type=range])";
const PRESSABLE = "a, summary, button:not(.face)";
const REPEATING = /^(Arrow|[-+=]$)/;
const LETTER = /^\p{L}$/u;
const DOUBLE_PRESS_MS = 500;

/** Listens for presses of a button, without the second half of a double click or a double tap. */
export function onPress(button, action) {
  let last = -Infinity;
  button.addEventListener("click", ({ detail, timeStamp }) => {
    const again = detail > 1 || (detail && timeStamp - last < DOUBLE_PRESS_MS);
    if (detail) last = timeStamp;
    if (!again) action();
  });
}

/**
 * `actions` maps `event.key` (letters in lower case) to a function. "Control+z" is also the Mac's
 * Command with Z, and "letter" takes every letter.
 */
export function onKeys(scope, actions) {
  scopes.set(scope, { ...scopes.get(scope), ...actions });
}

function belongsToControl(control, key) {
  if (control.matches(TYPING)) return true;
  if (key === " ") return control.matches(`${PRESSABLE}, input`);
  if (key === "Enter") return control.matches(PRESSABLE);
  return /^(Arrow|Home|End)/.test(key) && control.matches("[type=radio], [type=range]");
}

function actionFor(node, key) {
  const action = (LETTER.test(key) && scopes.get(node)?.letter) || scopes.get(node)?.[key];
  if (action || node === document || node.matches("dialog")) return action;
  return actionFor(node.parentNode, key);
}

document.addEventListener("keydown", (event) => {
  // AltGr, which some layouts need for [ and ], is reported as Ctrl with Alt.
  const altGr = event.getModifierState?.("AltGraph");
  if (!event.key || (event.altKey && !altGr)) return;
  const control = (event.ctrlKey || event.metaKey) && !altGr ? "Control+" : "";
  const key = control + (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  if (belongsToControl(event.target, key)) {
    // The browser would press a button again for as long as Enter is held.
    if (event.repeat && key === "Enter" && !event.target.matches("textarea")) event.preventDefault();
    return;
  }
  const dialog = $$("dialog[open]").at(-1);
  if (dialog && key === "Escape") return;
  // For a moment after a dialog closes, the focus can still be inside it.
  const holder = event.target.closest("dialog");
  const from = holder?.open || !(holder || dialog) ? event.target : (dialog ?? document);
  const action = actionFor(from, key);
  if (!action) return;
  event.preventDefault();
  // A key held a moment too long must not submit or mark twice.
  if (!event.repeat || REPEATING.test(key)) action(event);
});
