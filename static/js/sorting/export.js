// The export dialog of a search that sorts. Its numbers are the server's counts of what the downloads hold.

import { parameter } from "../address.js";
import { apiUrl, get, newestOnly } from "../api.js";
import { $, $$, el, showText } from "../dom.js";
import { roughly, showFigures } from "../search/chances.js";
import { OUT_OF_REACH, drawDownloads, drawMissing } from "../search/downloads.js";
import "../search/export-boxes.js";
import "../search/export-dataset.js";
import "../search/export-every.js";
import { limitWords } from "../search/limit.js";
import { flush } from "../search/outbox.js";
import { fetchAudit } from "../search/progress.js";
import { onSearch, refreshSearch, search, searchPath } from "../search/search.js";
import { onCollectionChange, status } from "../status.js";
import { count, number, range } from "../words.js";
import { GUESS_LEAVES_OUT, canGuess, doubtsWords } from "./advice.js";
import { about } from "./counts.js";

const FIGURES = ["Marked by you", "Sorted by the search", "Estimated wrong"];

const dialog = $("#export");
const form = $("#export-form");
const { which, format } = form.elements;
let reachable = true;

/** Counting exactly would mean sorting all of a large collection, which only a download is worth. */
function fromSample({ items, none }, { trained, expected_wrong }) {
  const sum = (kind) => [...items, none].reduce((total, each) => total + each[kind], 0);
  const { relevant, irrelevant, skipped } = search.pools;
  const counts = { marked: sum("labelled"), predicted: sum("predicted"), labels: relevant + irrelevant + skipped };
  return { ...counts, training: counts.marked + (search.limit?.outside ?? 0), trained, expected_wrong, missing: 0, missing_paths: [], reachable: status.state !== "offline" };
}

async function fetchCounts() {
  try {
    await flush();
    const asked = [get(`${searchPath}/classes`), fetchAudit(), get(`${searchPath}/progress`), get(`${searchPath}/doubts`, { limit: 0 })];
    const [classes, { estimate }, progress, doubts] = await Promise.all(asked);
    const counts = classes.estimated ? fromSample(classes, progress) : await get(`${searchPath}/counts`);
    return { classes, estimate, progress, doubts, counts };
  } catch (error) {
    return { error };
  }
}

const drawFigures = (values) => showFigures($("#export-whose dl"), FIGURES.map((name, at) => [name, values[at] ?? "–"]));

function drawObstacle() {
  const blocked = format.value === "zip" && !reachable;
  $("#export-reason").textContent = blocked ? OUT_OF_REACH : "";
  $("#export-download").disabled = blocked || !which.value;
}

function drawClasses({ items, estimated }) {
  const filled = items.filter(({ total }) => total);
  const wanted = which.value || parameter("class");
  which.replaceChildren(...filled.map(({ name, total }) => el("option", { value: name, selected: name === wanted ? "" : null }, `${name} (${about(total, estimated)})`)));
  drawObstacle();
}

/** [how many are wrong, who says so]. An audit's range takes the place of the search's own guess. */
function wrongAndWhy({ predicted, expected_wrong }, estimate, progress) {
  if (!predicted) return [null, "Your own marks are taken to be right."];
  if (estimate) return [estimate.wrong.high ? range(estimate.wrong) : "none", "An audit says so, with 90% confidence."];
  if (!canGuess(progress)) return ["not known", "Confirm a few batches first."];
  return [roughly(expected_wrong), `The search's own guess, which no audit has checked. ${GUESS_LEAVES_OUT}`];
}

function draw({ counts, estimate, classes, progress, doubts, error }) {
  dialog.removeAttribute("aria-busy");
  if (error) return void ($("#export-reason").textContent = `The pictures could not be counted. ${error.message}`);
  const { marked, predicted, training, labels, trained } = counts;
  const [wrong, why] = wrongAndWhy(counts, estimate, progress);
  ({ reachable } = counts);
  drawFigures([number(marked), about(predicted, classes.estimated), wrong]);
  $("#export-audit").textContent = why;
  $("#export-audit").classList.toggle("answered", Boolean(estimate));
  showText($("#export-doubts"), doubtsWords(doubts.total));
  showText($("#export-notice"), search.notice);
  showText($("#export-limit"), limitWords());
  drawMissing(counts, "picture is", "pictures are");
  drawClasses(classes);
  drawDownloads({
    training: [count(training, "picture"), reachable ? !training && "No picture is marked with a class yet." : OUT_OF_REACH],
    labels: [count(labels, "mark"), !labels && "Nothing is marked yet."],
    concept: ["", !trained && !training && "The search has learnt nothing yet."],
  });
}

const recount = newestOnly(fetchCounts, draw);

export function openExport() {
  drawFigures([]);
  drawClasses({ items: [] });
  // Marks may still be on their way.
  for (const link of $$("[data-href]", dialog)) link.removeAttribute("href");
  dialog.setAttribute("aria-busy", true);
  dialog.showModal();
  // Another device tells this page nothing. The answer's "data" starts the count.
  return refreshSearch().catch(recount);
}

onSearch("data", () => dialog.open && recount());
onCollectionChange(() => dialog.open && refreshSearch().catch(recount));
format.addEventListener("change", drawObstacle);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  el("a", { href: apiUrl(`${searchPath}/export`, { format: format.value, class: which.value }), download: "" }).click();
});
