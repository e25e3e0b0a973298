// A search's tab for its new matches. It is there only while it has some.

import { newestOnly, searchUrl } from "../api.js";
import { $, el } from "../dom.js";
import { onSearch, search, searchId, sorts } from "../search/search.js";
import { onCollectionChange } from "../status.js";
import { badgeNumber, badgeWords, countNew } from "./badge.js";

const isHere = document.body.dataset.page === "arrivals";
const tab = el("a", { id: "new-tab", href: searchUrl(searchId, "arrivals"), "aria-current": isHere ? "page" : null });
/** Counting among more after every mark would slow the marking, so the tab then drops its number. */
const MOST_RECOUNTED = 5000;
let arrived = null;

function draw({ total, images }) {
  arrived = images;
  const figure = badgeNumber(total);
  tab.replaceChildren(el("span", {}, el("span", { class: "new-word" }, "New"), total && el("span", { class: "new-count", "data-capped": figure.endsWith("+") ? "" : null }, figure)));
  tab.ariaLabel = badgeWords(total, sorts);
  if (!total && !isHere) tab.remove();
  else if (!tab.isConnected) $(".tabs").append(tab);
}

// After a failure the tab stays as it was.
export const recountNew = newestOnly(() => countNew(searchId).catch(() => null), (counts) => counts && draw(counts));

function follow() {
  if (!(arrived > MOST_RECOUNTED)) return recountNew();
  $(".new-count", tab)?.remove();
  tab.ariaLabel = null;
}

let revision;
onSearch("data", () => {
  if (arrived !== 0 && search.revision !== revision) follow();
  revision = search.revision;
});
onSearch("settings", recountNew);
onCollectionChange(() => search && follow());
// A review elsewhere does not change the search.
document.addEventListener("visibilitychange", () => tab.isConnected && !document.hidden && recountNew());
