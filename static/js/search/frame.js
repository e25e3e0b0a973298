// What every page of a search has: its name, the tabs, settings and export.

import "../arrivals/tab.js";
import { $, $$ } from "../dom.js";
import "../frame.js";
import { onKeys } from "../keys.js";
import { notify } from "../notices.js";
import { onCollectionChange, statusKnown } from "../status.js";
import { searchName } from "../words.js";
import "./keywords.js";
import "./limit.js";
import { flush } from "./outbox.js";
import { onSearch, refreshSearch, search, sorts } from "./search.js";
import { openSettings } from "./settings.js";

const { openExport } = await import(sorts ? "../sorting/export.js" : "./export.js");

const RETRY_MS = 1000;
const viewTitle = document.title;

onSearch("data", () => {
  $("#search-name button").textContent = searchName(search);
  document.title = `${searchName(search)} · ${viewTitle}`;
});

onSearch("gone", () => {
  $("#gone").hidden = false;
  for (const dialog of $$("dialog[open]")) dialog.close();
  for (const part of $$("#view, #limit, .tabs, #open-export, #open-settings")) part.hidden = true;
  $("#search-name").textContent = "Not found";
});

// Files that come and go change what a limit leaves.
onCollectionChange(() => search?.limit && refreshSearch());

const onceKnown = (action) => () => search && !$("#view").hidden && action();
$("#open-export").addEventListener("click", onceKnown(openExport));
for (const button of $$("#open-settings, #search-name button")) {
  button.addEventListener("click", onceKnown(openSettings));
}
$("#change-limit").addEventListener("click", onceKnown(() => openSettings("folder")));
onKeys(document, { e: onceKnown(openExport), ",": onceKnown(openSettings) });
$$(".tabs [aria-keyshortcuts]").forEach((tab, index) => onKeys(document, { [index + 1]: () => tab.click() }));

/** Calls `start` once the search is known and the server has any marks left from last time. */
export async function whenOpen(start) {
  try {
    await Promise.all([refreshSearch(), statusKnown]);
  } catch (error) {
    if (error.status === 404) return;
    notify("opening", `${error.message} Trying again…`);
    setTimeout(() => whenOpen(start), RETRY_MS);
    return;
  }
  notify("opening", null);
  await flush().finally(start);
}
