// Sorting: a batch grouped by suggested class, with the classes beside it.

import { get, newestOnly } from "../../api.js";
import { $, showText } from "../../dom.js";
import { notify } from "../../notices.js";
import { whyLimitIsEmpty } from "../../search/limit.js";
import { onSearch, refreshSearch, search, searchPath } from "../../search/search.js";
import { doubtsWords, showAdvice } from "../../sorting/advice.js";
import { SortingBatch } from "../../sorting/batch.js";
import { recount } from "../../sorting/counts.js";
import { onClassesEdited } from "../../sorting/editor.js";
import { whenOpen } from "../../sorting/frame.js";
import { onCollectionChange, status } from "../../status.js";
import { number } from "../../words.js";

const SLOW_MS = 700;

function whyEmpty() {
  if (status.state === "offline") return ["The pictures are out of reach", "Your marks are safe. Carry on when the folder is back."];
  if (status.state === "indexing") return ["Waiting for more pictures", "The next batch will appear as soon as they are read."];
  if (whyLimitIsEmpty()) return whyLimitIsEmpty();
  if (!status.images) return ["There are no pictures to sort", "Add some to the folder and they will appear here."];
  return [`Every picture ${search.limit ? "within the limit " : ""}is marked`, "Review lists the marks that are probably wrong."];
}

const hasSuggestions = () => batch.grid.images.some(({ suggested }) => suggested);

const showSide = newestOnly(
  () => Promise.all([get(`${searchPath}/progress`), get(`${searchPath}/doubts`, { limit: 0 }), recount()]),
  ([progress, { total }]) => {
    showAdvice(progress);
    showText($("#doubts-link"), doubtsWords(total));
  },
);

const batch = new SortingBatch("batch", {
  fetchBatch: async () => (await get(`${searchPath}/batch`)).items,
  whyEmpty,
  onShown() {
    $("#prompt").textContent = hasSuggestions() ? "Correct the wrong ones" : "Give each a class";
    return showSide();
  },
});

onSearch("data", () => {
  // Each new class is a round too, so their number would say little here.
  const { relevant, irrelevant, unlabelled } = search.pools;
  $("#round").textContent = `${number(relevant + irrelevant)} marked so far · ${number(unlabelled)} unmarked`;
  showText($("#notice"), search.notice);
});

// Names give suggestions once a model reads them. A batch that has been worked on stays all the same.
const isBlindAndUntouched = () => !hasSuggestions() && !batch.draft.entries.size && !$("dialog[open]");

onClassesEdited(() => isBlindAndUntouched() && status.model.text && batch.load());
onCollectionChange(async () => {
  if (!search) return;
  const { notice } = search;
  await refreshSearch();
  if (notice && !search.notice && isBlindAndUntouched()) await batch.load();
  else if (status.state === "ready") await showSide();
});
whenOpen(() => {
  // A model takes some seconds over many names.
  const slow = setTimeout(() => notify("first", "Making a first sorting…"), SLOW_MS);
  return batch.load({ fresh: true }).finally(() => {
    clearTimeout(slow);
    notify("first", null);
  });
});
