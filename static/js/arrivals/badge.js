// How many new matches a search has, on its card. It comes after the card, and moves nothing.

import { get, searchUrl } from "../api.js";
import { $$, el, showText } from "../dom.js";
import { onCollectionChange } from "../status.js";
import { count, number, searchName } from "../words.js";

const counters = new WeakMap();
let queue = Promise.resolve();

export const newWords = (total, sorts) => (sorts ? count(total, "new picture") : count(total, "new match", "new matches"));

export function newBadge(search) {
  const badge = el("a", { class: "new-badge", href: searchUrl(search.id, "arrivals"), hidden: "" });
  let queued = false;
  async function draw() {
    queued = false;
    const { total } = await get(`/sessions/${search.id}/arrivals`, { limit: 0 });
    showText(badge, total && `${number(total)} new`);
    badge.ariaLabel = `${searchName(search)}: ${newWords(total, search.classes)}`;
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

onCollectionChange(() => $$(".new-badge").forEach((badge) => counters.get(badge)()));
