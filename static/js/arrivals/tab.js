// A search's tab for its new matches. It is there only while it has some.

import { get, newestOnly, searchUrl } from "../api.js";
import { $, el } from "../dom.js";
import { onSearch, search, searchId, searchPath, sorts } from "../search/search.js";
import { onCollectionChange } from "../status.js";
import { number } from "../words.js";
import { newWords } from "./badge.js";

const isHere = document.body.dataset.page === "arrivals";
const tab = el("a", { id: "new-tab", href: searchUrl(searchId, "arrivals"), "aria-current": isHere ? "page" : null });
/** Labels can change the count only if something has arrived. */
let hasArrivals = true;

function draw({ total, images }) {
  hasArrivals = images > 0;
  tab.replaceChildren(el("span", {}, "New", total && el("span", { class: "new-count" }, number(total))));
  tab.ariaLabel = newWords(total, sorts);
  if (!total && !isHere) tab.remove();
  else if (!tab.isConnected) $(".tabs").append(tab);
}

const load = () => get(`${searchPath}/arrivals`, { limit: 0 }).catch(() => ({ total: 0, images: 1 }));
export const recountNew = newestOnly(load, draw);

onSearch("data", () => hasArrivals && recountNew());
onSearch("settings", recountNew);
onCollectionChange(() => search && recountNew());
