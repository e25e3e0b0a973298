// What every page has: the collection's status, the sheet of keys, and the way home.

import { root } from "./api.js";
import { $ } from "./dom.js";
import { onKeys } from "./keys.js";
import "./status.js";

const sheet = $("#keys");
const openSheet = () => sheet.showModal();

$("#open-keys").addEventListener("click", openSheet);
onKeys(document, { "?": openSheet, h: () => location.assign(`${root}/`) });
onKeys(sheet, { "?": () => sheet.close() });
for (const dialog of [$("#viewer"), $("#burst")]) if (dialog) onKeys(dialog, { "?": openSheet });

// Back must show today's marks, not the browser's frozen copy of the page.
addEventListener("pageshow", (event) => event.persisted && location.reload());
