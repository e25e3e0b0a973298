// Labeling: a batch to mark, with the best results beside it.

import { get } from "../api.js";
import { $, $$, showText } from "../dom.js";
import { onKeys } from "../keys.js";
import { showBest } from "../search/best.js";
import { Batch } from "../search/batch.js";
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

const batch = new Batch("batch", {
  fetchBatch: async () => (await get(`${searchPath}/batch`)).items,
  whyEmpty,
  onShown: showBest,
});

const setMode = (mode) => changeSettings({ mode });
const backToBatch = () => batch.grid.moveTo(batch.grid.cursor, { scroll: false });

onSearch("data", () => {
  $("#round").textContent =
    `Round ${search.round + 1} · ${count(search.pools.unlabelled, "picture")} unmarked`;
  for (const choice of $$("#mode input")) choice.checked = choice.value === search.mode;
  $("#pick-all").hidden = search.mode !== "collect";
  showText($("#notice"), search.notice);
});

// A tile swapped under the pointer would get a label that nobody gave. So the only batch that
// goes is an untouched one that was drawn blindly, while the phrase waited for the model.
onCollectionChange(async () => {
  if (!search) return;
  const { notice, pools, pictures } = search;
  const wasBlind = search.phrase_waits && !pools.relevant && !pictures;
  await refreshSearch();
  if (wasBlind && !search.phrase_waits && !batch.draft.entries.size) await batch.load();
  else if (status.state === "ready" || search.notice !== notice) await showBest();
});

$("#mode").addEventListener("change", ({ target }) => setMode(target.value));
$("#start-collecting").addEventListener("click", () => setMode("collect").then(backToBatch));
$("#mode").addEventListener("click", (event) => event.detail && setTimeout(backToBatch));
$("#pick-all").addEventListener("click", () => {
  if (!batch.grid.busy) batch.grid.mark(batch.grid.images, "relevant", { toggle: true });
  backToBatch();
});
onKeys(document, { m: () => search && setMode(search.mode === "teach" ? "collect" : "teach") });
whenOpen(() => batch.load({ fresh: true }));
