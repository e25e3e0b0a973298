// The column beside the batch: the best results so far, and what the search has learnt.

import { apiUrl, get, newestOnly } from "../api.js";
import { drawWeights } from "../charts/weights.js";
import { $, el, showText } from "../dom.js";
import { fetchAhead } from "../pictures/tile.js";
import { count, matches, number } from "../words.js";
import { nothingMatches, showAdvice } from "./advice.js";
import { aboutChances, chanceOf, isBalanced } from "./chances.js";
import { whyLimitIsEmpty } from "./limit.js";
import { lineWords } from "./line.js";
import { markingGrid } from "./marking-grid.js";
import { afterMarks } from "./outbox.js";
import { getProgress } from "./progress.js";
import { SavedMarks } from "./saved-marks.js";
import { search, searchPath } from "./search.js";

const BEST = 15;
const DEEPEST_GUESS = 1000;
const [PROMPT, BEST_TITLE] = [$("#prompt").textContent, $("#best-title").textContent];

const marks = new SavedMarks();
const grid = markingGrid($("#best"), { marks, tools: [], chance: chanceOf });

function describe(progress) {
  const { trained, marked, above_cut, sampled } = progress;
  if (whyLimitIsEmpty()) return `${whyLimitIsEmpty()[0]}.`;
  if (!trained) return "Pick a match or two, and the best results will appear here.";
  if (nothingMatches(progress)) return null;
  // Another cut may take in pictures that have no real chance.
  const more = isBalanced() ? `${number(above_cut)} more may match` : `${number(above_cut)} more above the cut`;
  const likely = `${sampled ? "About " : ""}${more}.`;
  return `${matches(marked)} marked. ${above_cut ? likely : ""}`;
}

function drawOrigin() {
  const picture = (_, n) =>
    el("img", { src: apiUrl(`${searchPath}/pictures/${n}`), alt: `Starting picture ${n + 1}` });
  const starts = Array.from({ length: search.pictures }, picture);
  if (search.looks_for) starts.unshift(el("q", {}, search.looks_for));
  if (search.steers_from) starts.push(el("span", { class: "away" }, "away from ", el("q", {}, search.steers_from)));
  $("#origin").hidden = !starts.length;
  $("#origin ul").replaceChildren(...starts.map((start) => el("li", {}, start)));
}

/** The next batch depends on marks not yet made, but mostly comes from around the cut. */
async function fetchLikelyBatch({ matches: cut }) {
  if (cut > DEEPEST_GUESS) return;
  const reach = 2 * Math.min(search.batch_size, 30);
  const offset = search.mode === "collect" ? 0 : Math.max(0, cut - reach);
  const { items } = await get(`${searchPath}/results`, { offset, limit: 3 * reach });
  fetchAhead(items.filter(({ label }) => !label));
}

async function showDoubts() {
  const { total } = await get(`${searchPath}/doubts`, { limit: 1 });
  const words = `${count(total, "mark is", "marks are")} at odds with the rest. Take a second look.`;
  showText($("#doubts-link"), total && words);
}

function drawCounts(progress) {
  const nothing = nothingMatches(progress);
  // These take the place of other words, so that the batch stays where it is.
  $("#prompt").textContent = nothing ? "Nothing seems to match" : PROMPT;
  [$("#round").hidden, $("#any-match").hidden] = [nothing, !nothing];
  $("#best-title").textContent = nothing ? "The nearest" : BEST_TITLE;
  showText($("#best-words"), describe(progress));
  showText($("#best-chances"), $("#best .chance:not(:empty)") && aboutChances());
  showText($("#best-line"), lineWords(progress));
  showAdvice();
  $("#start-collecting").hidden = !progress.suggest_collecting;
  $("#finish-link").hidden =
    !progress.marked || progress.above_cut > 0 || search.mode !== "collect" || !search.pools.unlabelled;
}

marks.addEventListener("saved", newestOnly(getProgress, drawCounts));

export const showBest = newestOnly(
  () => afterMarks(() => Promise.all([get(`${searchPath}/results`, { limit: BEST }), getProgress()])),
  async ([{ items }, progress]) => {
    marks.learn(items);
    await grid.show(progress.trained ? items : [], { whole: true });
    drawCounts(progress);
    $("#weights-box").hidden = !progress.trained || Object.keys(progress.weights).length < 2;
    drawWeights(progress.weights);
    drawOrigin();
    await Promise.all([showDoubts(), progress.trained && fetchLikelyBatch(progress)]);
  },
);
