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
import { about } from "./counts.js";

const FIGURES = ["Marked by you", "Sorted by the search", "Estimated wrong"];

const dialog = $("#export");
const form = $("#export-form");
const { which, format } = form.elements;
let reachable = true;

/** Counting exactly would mean sorting all of a large collection, which only a download is worth. */
async function fromSample({ items, none }) {
  const { trained, expected_wrong } = await get(`${searchPath}/progress`);
  const sum = (kind) => [...items, none].reduce((total, each) => total + each[kind], 0);
  const { relevant, irrelevant, skipped } = search.pools;
  const counts = { marked: sum("labelled"), predicted: sum("predicted"), labels: relevant + irrelevant + skipped };
  return { ...counts, training: counts.marked, trained, expected_wrong, missing: 0, missing_paths: [], reachable: status.state !== "offline" };
}

async function fetchCounts() {
  try {
    await flush();
    const [classes, { estimate }] = await Promise.all([get(`${searchPath}/classes`), fetchAudit()]);
    return { classes, estimate, counts: await (classes.estimated ? fromSample(classes) : get(`${searchPath}/counts`)) };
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

function auditWords(estimate, { predicted }) {
  if (estimate) return `An audit says ${range(estimate.wrong)} wrong.`;
  return predicted ? "No audit has checked this yet." : "Your own marks are taken to be right.";
}

function draw({ counts, estimate, classes, error }) {
  dialog.removeAttribute("aria-busy");
  if (error) return void ($("#export-reason").textContent = `The pictures could not be counted. ${error.message}`);
  const { marked, predicted, expected_wrong: wrong, training, labels, trained } = counts;
  ({ reachable } = counts);
  drawFigures([number(marked), about(predicted, classes.estimated), roughly(wrong)]);
  $("#export-audit").textContent = auditWords(estimate, counts);
  $("#export-audit").classList.toggle("answered", Boolean(estimate));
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
