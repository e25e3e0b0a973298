// The ranking, k at a time, with the cut drawn where it falls.

import { go, onAddressChange, parameter } from "../address.js";
import { get, newestOnly } from "../api.js";
import { moveCut, onCutDragged, showCut } from "../charts/cut.js";
import { $, el, icon, showEmpty, showText } from "../dom.js";
import { onKeys } from "../keys.js";
import { goToPage, loadPage, showPager } from "../pager.js";
import { shots } from "../pictures/marks.js";
import { fetchAhead } from "../pictures/tile.js";
import { nothingMatches, showAdvice } from "../search/advice.js";
import { PREFERENCES, aboutChances, chanceOf, roughly, wrongAndMissed } from "../search/chances.js";
import { whenOpen } from "../search/frame.js";
import { whyLimitIsEmpty } from "../search/limit.js";
import { markingGrid } from "../search/marking-grid.js";
import { afterMarks } from "../search/outbox.js";
import { getProgress } from "../search/progress.js";
import { SavedMarks } from "../search/saved-marks.js";
import { onSearch, refreshSearch, search, searchPath } from "../search/search.js";
import { offerUndo } from "../search/undo.js";
import { makeRoomForProgress, onCollectionChange, status } from "../status.js";
import { matches, number } from "../words.js";

const DEFAULT_K = 50;
const FETCHED_AHEAD = 24;

const kField = $("#k");
const cutButton = $("#choose-cut");
const marks = new SavedMarks();
const grid = markingGrid($("#grid"), {
  marks,
  main: true,
  tools: ["relevant", "irrelevant", "cut"],
  chance: chanceOf,
  actions: { cut: cutAfter },
});
/** The page of results on screen. */
let shown = { items: [], total: 0 };
let seekingCut = false;

const onePerBurst = () => parameter("bursts") === "one" && search.bursts;
const pageSize = () => Math.min(Math.max(parseInt(parameter("k")) || DEFAULT_K, 1), kField.max);
const listResults = (range) => get(`${searchPath}/results`, { ...range, one_per_burst: onePerBurst() });
const tileIds = ({ items }) => JSON.stringify(items.map((image) => shots(image).map(({ id }) => id)));

function cutWords({ cut_at: at, offset, total }, nothing) {
  if (nothing) return "Nothing seems to match. These come nearest: mark any that do";
  const where = at == null ? "Below the cut" : search.cut_moved ? "Your cut" : `The cut (${PREFERENCES[search.prefer]})`;
  const rest = at != null && offset + at === total ? "every result is above it" : "from here on, only your marked matches count";
  return `${where}: ${rest}`;
}

function divider(list, nothing = false) {
  const { items, cut_at: at, offset } = list;
  if (!items.length || (at == null && items[0].above_cut)) return null;
  return { index: at ?? 0, node: el("p", { class: "divider" }, icon("cut"), cutWords(list, nothing && !offset)) };
}

function whyEmpty(trained) {
  if (status.state === "offline") {
    return ["The pictures are out of reach", "Your marks are safe. The results will be back when the folder is."];
  }
  if (whyLimitIsEmpty()) return whyLimitIsEmpty();
  if (!status.images) return ["There are no pictures to rank", "Add some to the folder and they will appear here."];
  if (!trained) return ["Nothing to rank by yet", "Pick a match or two under Label, and the results will appear here."];
  return ["There are no results", `Every picture ${search.limit ? "within the limit " : ""}is marked as no match.`];
}

function drawCounts(progress) {
  const { sampled, trained, expected_wrong: wrong, expected_missed: missed } = progress;
  showCut();
  showAdvice();
  $("#match-count").textContent = `${sampled ? "About " : ""}${matches(progress.matches)}`;
  showText($("#match-errors"), trained && wrongAndMissed(roughly(wrong), roughly(missed)));
  $("#about-chances").textContent = aboutChances();
  // It comes and goes only with a new ranking, since it moves the pictures.
  if (search.notice && !$("#notice").hidden) showText($("#notice"), search.notice);
}

const getCounts = () => getProgress({ withAudit: true });
const recount = newestOnly(getCounts, drawCounts);

const show = newestOnly(
  () => afterMarks(() => Promise.all([loadPage(pageSize(), listResults), getCounts()])),
  async ([list, progress]) => {
    if (!progress.trained) Object.assign(list, { items: [], total: 0, page: 1 });
    const { items, offset, total } = (shown = list);
    kField.value = list.size;
    $("#one-per-burst").checked = onePerBurst();
    $("#one-per-burst").parentNode.hidden = !search.bursts;
    $("#range").textContent = total
      ? `${number(offset + 1)}–${number(offset + items.length)} of ${number(total)}, best first`
      : "";
    $("#stale").hidden = true;
    $("#go-to-cut").disabled = cutButton.disabled = !total;
    showEmpty(total ? null : whyEmpty(progress.trained));
    showPager(list);
    makeRoomForProgress();
    showText($("#notice"), search.notice);
    drawCounts(progress);
    marks.learn(items);
    await grid.show(items, { divider: divider(list, nothingMatches(progress)) });
    if (seekingCut) $(".divider")?.scrollIntoView({ block: "center" });
    seekingCut = false;
    if (offset + items.length < total) {
      fetchAhead((await listResults({ offset: offset + items.length, limit: FETCHED_AHEAD })).items);
    }
  },
);

/** The line falls in the ranking as it is on screen, whatever marks have done to it since. */
async function cutAfter({ id }) {
  const list = shown;
  chooseCut(false);
  if (!(await moveCut({ after: id, one_per_burst: onePerBurst(), revision: list.revision }))) return;
  if (list !== shown) return show();
  list.cut_at = list.items.findIndex((image) => image.id === id) + 1;
  await grid.show(list.items, { divider: divider(list) });
  const [now] = await Promise.all([listResults({ offset: list.offset, limit: list.size }), recount()]);
  // The shots of a burst part, or come together, when the line moves.
  if (list === shown && tileIds(now) !== tileIds(list)) $("#stale").hidden = false;
}

/** A finger has no C key and cannot hover, so for one tap every tile offers the cut. A narrow screen also brings up the slider. */
function chooseCut(choosing) {
  cutButton.setAttribute("aria-pressed", choosing);
  grid.root.classList.toggle("cutting", choosing);
  $("#cut-prompt").hidden = !choosing;
  $("#match-words").hidden = choosing;
}

/** Doubles, then halves: shallow ranks are the cheap ones to ask for. */
async function goToCut() {
  const isAbove = async (offset) => (await listResults({ offset, limit: 1 })).items[0]?.above_cut;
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

// Pictures stay where they are while someone marks them, until that person asks. Counts do not wait.
function offerNewRanking() {
  if (!shown.total) return show();
  $("#stale").hidden = false;
  return recount();
}

marks.addEventListener("saved", offerNewRanking);
onSearch("elsewhere", offerNewRanking);
onCollectionChange(() => search && refreshSearch().then(offerNewRanking));

kField.addEventListener("change", () => kField.reportValidity() && go({ k: kField.valueAsNumber, page: null }));
$("#one-per-burst").addEventListener("change", ({ target }) =>
  go({ bursts: target.checked && "one", page: null }),
);
$("#stale button").addEventListener("click", show);
$("#match-errors").addEventListener("click", () => chooseCut(true));
$("#go-to-cut").addEventListener("click", goToCut);
cutButton.addEventListener("click", () => chooseCut(cutButton.ariaPressed !== "true"));
onKeys(document, { r: show });
offerUndo(show);
onCutDragged(show);
onSearch("settings", show);
onAddressChange(show);
whenOpen(show);
