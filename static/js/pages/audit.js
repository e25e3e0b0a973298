// An audit: pictures drawn by chance, marked a screenful at a time.

import { get, searchUrl } from "../api.js";
import { $ } from "../dom.js";
import { Desk } from "../search/desk.js";
import { whenOpen } from "../search/frame.js";
import { searchId, searchPath } from "../search/search.js";
import { count } from "../words.js";

const AT_A_TIME = 20;
let underWay = false;

async function fetchBatch() {
  const { items } = await get(`${searchPath}/audit`);
  $("#round").textContent = items.length
    ? `${count(items.length, "picture")} to go. They were drawn by chance, so most may not match.`
    : "";
  return items.slice(0, AT_A_TIME);
}

const desk = new Desk("audit", {
  fetchBatch,
  whyEmpty: () => ["No audit is waiting", "Start one under Progress to learn how many you have missed."],
  onShown(images) {
    if (underWay && !images.length) location.replace(searchUrl(searchId, "progress"));
    underWay = images.length > 0;
  },
});

whenOpen(() => desk.load({ fresh: true }));
