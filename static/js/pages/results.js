// The ranking, k at a time, with the cut drawn where it falls.

import { go, onAddressChange, parameter } from "../address.js";
import { get, newestOnly } from "../api.js";
import { showCut } from "../charts/cut.js";
import { $, el, icon, showEmpty } from "../dom.js";
import { onKeys } from "../keys.js";
import { toast } from "../notices.js";
import { goToPage, loadPage, showPager } from "../pager.js";
import { fetchAhead } from "../pictures/tile.js";
import { whenOpen } from "../search/frame.js";
import { markingGrid } from "../search/marking-grid.js";
import { flush } from "../search/outbox.js";
import { SavedMarks } from "../search/saved-marks.js";
import { changeSettings, onSearch, search, searchPath, undoRound } from "../search/search.js";
import { onCollectionChange } from "../status.js";
import { number } from "../words.js";

const DEFAULT_K = 50;
const FETCHED_AHEAD = 24;
const HAIR = 1e-6;

const kField = $("#k");
const marks = new SavedMarks();
const grid = markingGrid($("#grid"), {
  marks,
  main: true,
  tools: ["relevant", "irrelevant", "cut"],
  actions: { cut: cutAfter },
});
let total = 0;
let shownOffset = 0;
let seekingCut = false;

const pageSize = () => Math.min(Math.max(parseInt(parameter("k")) || DEFAULT_K, 1), kField.max);
const listResults = (range) =>
  get(`${searchPath}/results`, { ...range, one_per_burst: parameter("bursts") === "one" });

/** Marks made here move every score, so the picture is looked up in the ranking as it is now. */
async function cutAfter({ id }) {
  await flush();
  const limit = Number(kField.max);
  const rank = shownOffset + grid.cursor;
  const { items } = await listResults({ offset: Math.max(0, rank - limit / 2), limit });
  const index = items.findIndex((image) => image.id === id);
  if (index < 0) return toast("That picture is no longer here in the ranking. Rank again first.");
  const [image, next] = items.slice(index);
  const between = next && next.score < image.score;
  return changeSettings({ cut: between ? (image.score + next.score) / 2 : image.score - HAIR });
}

function divider({ items, cut, offset }) {
  const index = items.findIndex(({ score }) => score <= cut);
  if (index < 0) return null;
  const where = index === 0 && offset > 0 ? "Below the cut" : cut ? "Your cut" : "The boundary";
  const words = `${where}: from here on, probably not a match`;
  return { index, node: el("p", { class: "divider" }, icon("cut"), words) };
}

function whyEmpty(trained) {
  return trained
    ? ["There are no results", "Every picture that this search covers is marked as no match."]
    : ["Nothing to rank by yet", "Pick a match or two under Label, and the results will appear here."];
}

const show = newestOnly(
  async () => {
    await flush();
    return Promise.all([loadPage(pageSize(), listResults), get(`${searchPath}/progress`)]);
  },
  async ([list, progress]) => {
    if (!progress.trained) Object.assign(list, { items: [], total: 0, page: 1 });
    const { items, offset } = list;
    ({ total, offset: shownOffset } = list);
    kField.value = list.size;
    $("#one-per-burst").checked = parameter("bursts") === "one";
    $("#range").textContent = total
      ? `${number(offset + 1)}–${number(offset + items.length)} of ${number(total)}, best first`
      : "";
    $("#stale").hidden = true;
    $("#go-to-cut").disabled = !total;
    showEmpty(total ? null : whyEmpty(progress.trained));
    showPager(list);
    showCut(progress);
    marks.learn(items);
    await grid.show(items, { divider: divider(list) });
    if (seekingCut) $(".divider")?.scrollIntoView({ block: "center" });
    seekingCut = false;
    if (offset + items.length < total) {
      fetchAhead((await listResults({ offset: offset + items.length, limit: FETCHED_AHEAD })).items);
    }
  },
);

/** Doubles, then halves: shallow ranks are the cheap ones to ask for. */
async function goToCut() {
  const isAbove = async (offset) =>
    (await listResults({ offset, limit: 1 })).items[0]?.score > search.cut;
  const endOf = (page) => page * pageSize() - 1;
  let [low, high] = [1, 1];
  while (await isAbove(endOf(high))) [low, high] = [high + 1, 2 * high];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (await isAbove(endOf(middle))) low = middle + 1;
    else high = middle;
  }
  seekingCut = true;
  goToPage(low);
  await show();
}

async function undo() {
  await flush();
  if (!search?.round) return;
  await undoRound();
  await show();
}

// Pictures stay where they are while someone marks them, until that person asks.
const offerNewRanking = () => ($("#stale").hidden = false);
marks.addEventListener("saved", offerNewRanking);
onSearch("elsewhere", offerNewRanking);
onCollectionChange(() => (total ? offerNewRanking() : search && show()));

kField.addEventListener("change", () => kField.reportValidity() && go({ k: kField.value, page: null }));
$("#one-per-burst").addEventListener("change", ({ target }) =>
  go({ bursts: target.checked && "one", page: null }),
);
$("#stale button").addEventListener("click", show);
$("#go-to-cut").addEventListener("click", goToCut);
onKeys(document, { r: show, u: undo });
onSearch("settings", show);
onAddressChange(show);
whenOpen(show);
