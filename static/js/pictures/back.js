// Back closes a dialog of pictures, instead of leaving the page under it.
//
// Opening one adds an entry to the history. Closing it leaves the entry there, because going back
// takes a moment and would cancel a link followed meanwhile. Back then passes over that entry.

import { $$ } from "../dom.js";

let onEntry = Boolean(history.state?.dialog);
let address = location.href;

function enter() {
  if (!history.state?.dialog) history.pushState({ dialog: true }, "");
  [onEntry, address] = [true, location.href];
}

export function showUntilBack(dialog) {
  dialog.showModal();
  enter();
}

function follow(event) {
  const [wasOnEntry, sameAddress] = [onEntry, address === location.href];
  [onEntry, address] = [Boolean(history.state?.dialog), location.href];
  if (!event.isTrusted || !sameAddress || wasOnEntry === onEntry) return;
  // The address is as it was, so the page has nothing to load again.
  event.stopImmediatePropagation();
  if (onEntry) return;
  const open = $$("dialog[open]");
  if (!open.length) return history.back();
  (document.activeElement.closest("dialog[open]") ?? open[0]).close();
  if (open.length > 1) enter();
}

addEventListener("popstate", follow, true);
