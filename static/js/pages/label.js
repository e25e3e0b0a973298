// Labeling: a batch to mark, with the best results beside it.

import { get } from "../api.js";
import { $, $$, showText } from "../dom.js";
import { onKeys } from "../keys.js";
import { showBest } from "../search/best.js";
import { Desk } from "../search/desk.js";
import { whenOpen } from "../search/frame.js";
import { whyLimitIsEmpty } from "../search/limit.js";
import { changeSettings, onSearch, refreshSearch, search, searchPath } from "../search/search.js";
import { onCollectionChange, status } from "../status.js";
import { count } from "../words.js";

function whyEmpty() {
  const { relevant, irrelevant, skipped } = search.pools;
  if (status.state === "offline") {
    return ["The pictures are out of reach", "Your marks are safe. Carry on when the folder is back."];
  }
  if (status.state === "indexing") {
    return ["Waiting for more pictures", "The next batch will appear as soon as they are read."];
  }
  if (whyLimitIsEmpty()) return whyLimitIsEmpty();
  if (search.limit) {
    return ["Nothing is left to mark within the limit", "Change it or lift it, at the top of this page, to carry on."];
  }
  if (!(relevant + irrelevant + skipped)) {
    return ["There are no pictures to ask about", "Add some to the folder and they will appear here."];
  }
  const rest = skipped ? ` History has the ${count(skipped, "picture")} that you skipped.` : "";
  return ["You have seen every picture", `There is nothing left to ask about.${rest}`];
}

const desk = new Desk("batch", {
  fetchBatch: async () => (await get(`${searchPath}/batch`)).items,
  whyEmpty,
  onShown: showBest,
});

const setMode = (mode) => changeSettings({ mode });
const backToBatch = () => desk.grid.moveTo(desk.grid.cursor, { scroll: false });

onSearch("data", () => {
  $("#round").textContent =
    `Round ${search.round + 1} · ${count(search.pools.unlabelled, "picture")} unmarked`;
  for (const choice of $$("#mode input")) choice.checked = choice.value === search.mode;
  $("#pick-all").hidden = search.mode !== "collect";
  showText($("#notice"), search.notice);
});

// A phrase that had to wait for the model takes effect without a reload.
onCollectionChange(async () => {
  if (!search) return;
  const waited = search.notice;
  await refreshSearch();
  if (waited && search.notice !== waited && !desk.draft.entries.size) await desk.load();
  else if (status.state === "ready") await showBest();
});

$("#mode").addEventListener("change", ({ target }) => setMode(target.value));
$("#suggestion button").addEventListener("click", () => setMode("collect").then(backToBatch));
$("#mode").addEventListener("click", (event) => event.detail && setTimeout(backToBatch));
$("#pick-all").addEventListener("click", () => {
  if (!desk.grid.busy) desk.grid.mark(desk.grid.images, "relevant", { toggle: true });
  backToBatch();
});
onKeys(document, { m: () => search && setMode(search.mode === "teach" ? "collect" : "teach") });
whenOpen(() => desk.load({ fresh: true }));
