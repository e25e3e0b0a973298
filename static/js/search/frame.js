// What every page of a search has: its name, the tabs, settings and export.

import { $, $$ } from "../dom.js";
import "../frame.js";
import { onKeys } from "../keys.js";
import { statusKnown } from "../status.js";
import { searchName } from "../words.js";
import { openExport } from "./export.js";
import { flush } from "./outbox.js";
import { onSearch, refreshSearch, search } from "./search.js";
import { openSettings } from "./settings.js";

const viewTitle = document.title;

onSearch("data", () => {
  $("#search-name").textContent = searchName(search);
  document.title = `${searchName(search)} · ${viewTitle}`;
});

onSearch("gone", () => {
  $("#gone").hidden = false;
  for (const part of $$("#view, .tabs, #open-export, #open-settings")) part.hidden = true;
});

$("#open-export").addEventListener("click", openExport);
$("#open-settings").addEventListener("click", openSettings);
onKeys(document, { e: openExport, ",": openSettings });
$$(".tabs a").forEach((tab, index) => onKeys(document, { [index + 1]: () => tab.click() }));

/** Calls `start` once the search is known and the server has any marks left from last time. */
export async function whenOpen(start) {
  await Promise.all([refreshSearch(), statusKnown]);
  await flush().finally(start);
}
