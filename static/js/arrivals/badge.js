// How many new matches a search has, on its card. It comes after the card, and moves nothing.

import { get, searchUrl } from "../api.js";
import { $$, el, showText } from "../dom.js";
import { onCollectionChange } from "../status.js";
import { count, number, searchName } from "../words.js";

const counters = new WeakMap();
let queue = Promise.resolve();

export const newWords = (total, sorts) => (sorts ? count(total, "new picture") : count(total, "new match", "new matches"));

/** A badge stops counting here, which takes a moment however many have arrived. */
const COUNTED = 1000;
export const countNew = (id) => get(`/sessions/${id}/arrivals`, { limit: 0, count_to: COUNTED });
export const badgeNumber = (total) => (total < COUNTED ? number(total) : `${COUNTED - 1}+`);
export const badgeWords = (total, sorts) => `${total < COUNTED ? "" : "At least "}${newWords(total, sorts)}`;

export function newBadge(search) {
  const badge = el("a", { class: "new-badge", href: searchUrl(search.id, "arrivals"), hidden: "" });
  let queued = false;
  async function draw() {
    queued = false;
    const { total } = await countNew(search.id);
    showText(badge, total && `${badgeNumber(total)} new`);
    badge.ariaLabel = `${searchName(search)}: ${badgeWords(total, search.classes)}`;
  }
  // One at a time, so that the pictures keep the browser's other connections.
  function recount() {
    if (!queued) queue = queue.then(draw).catch(() => {});
    queued = true;
  }
  counters.set(badge, recount);
  recount();
  return badge;
}

const recountAll = () => $$(".new-badge").forEach((badge) => counters.get(badge)());
onCollectionChange(recountAll);
document.addEventListener("visibilitychange", () => document.hidden || recountAll());
