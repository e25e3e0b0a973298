// An audit: pictures drawn by chance, marked a screenful at a time.

import { get, searchUrl } from "../api.js";
import { $ } from "../dom.js";
import { fetchAhead } from "../pictures/tile.js";
import { Batch } from "../search/batch.js";
import { whenOpen } from "../search/frame.js";
import { search, searchId, searchPath } from "../search/search.js";
import { count } from "../words.js";

const AT_A_TIME = 20;
let upcoming = [];
let underWay = false;
/** Rounds up to this one came before the audit was opened. */
let lastBefore = Infinity;

async function fetchBatch() {
  const { items } = await get(`${searchPath}/audit`);
  $("#round").textContent = items.length
    ? `${count(items.length, "picture")} to go. They were drawn by chance, so most may not match.`
    : "";
  upcoming = items.slice(AT_A_TIME, 2 * AT_A_TIME);
  return items.slice(0, AT_A_TIME);
}

const batch = new Batch("audit", {
  fetchBatch,
  whyEmpty: () => ["No audit is waiting", "Start one under Progress to learn how many you have missed."],
  mayUndo: (id) => id > lastBefore,
  onShown(images) {
    if (underWay && !images.length) location.replace(searchUrl(searchId, "progress"));
    underWay = images.length > 0;
    fetchAhead(upcoming);
  },
});

whenOpen(() => {
  lastBefore = Math.max(search.round_id, search.redo_id);
  return batch.load({ fresh: true });
});
