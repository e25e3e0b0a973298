// The export dialog of a search that sorts.

import { get, newestOnly } from "../api.js";
import { $, $$, showText } from "../dom.js";
import { showFigures } from "../search/chances.js";
import { drawDownloads } from "../search/downloads.js";
import "../search/export-boxes.js";
import { limitWords } from "../search/limit.js";
import { flush } from "../search/outbox.js";
import { fetchAudit } from "../search/progress.js";
import { onSearch, refreshSearch, search, searchPath } from "../search/search.js";
import { onCollectionChange } from "../status.js";
import { count, number } from "../words.js";
import { about } from "./counts.js";

const dialog = $("#export");
const FIGURES = ["Marked by you", "Sorted by the search", "Estimated wrong"];

async function fetchAll() {
  try {
    await flush();
    const [classes, progress, { estimate }] = await Promise.all([get(`${searchPath}/classes`), get(`${searchPath}/progress`), fetchAudit()]);
    return { classes, progress, estimate };
  } catch (error) {
    return { error };
  }
}

const drawFigures = (values) => showFigures($("#export-whose dl"), FIGURES.map((name, at) => [name, values[at] ?? "–"]));

function draw({ classes, progress, estimate, error }) {
  dialog.removeAttribute("aria-busy");
  $("#export-reason").textContent = error ? `The pictures could not be counted. ${error.message}` : "";
  if (error) return;
  const sum = (kind) => [...classes.items, classes.none].reduce((total, each) => total + each[kind], 0);
  const { trained, expected_wrong: wrong } = progress;
  drawFigures([number(sum("labelled")), about(sum("predicted"), classes.estimated), trained ? number(wrong) : null]);
  $("#export-audit").textContent = estimate?.message ?? (sum("predicted") ? "No audit has checked this. Start one under Progress." : "Your own marks are taken to be right.");
  $("#export-audit").classList.toggle("answered", Boolean(estimate));
  showText($("#export-notice"), search.notice);
  showText($("#export-limit"), limitWords());
  const { relevant, irrelevant, skipped } = search.pools;
  const marks = relevant + irrelevant + skipped;
  drawDownloads({
    labels: [count(marks, "mark"), !marks && "Nothing is marked yet."],
    concept: ["", !trained && "The search has learnt nothing yet."],
  });
}

const recount = newestOnly(fetchAll, draw);

export function openExport() {
  drawFigures([]);
  // Marks may still be on their way.
  for (const link of $$("#export-taught [data-href]")) link.removeAttribute("href");
  dialog.setAttribute("aria-busy", true);
  dialog.showModal();
  // Another device tells this page nothing. The answer's "data" starts the count.
  return refreshSearch().catch(recount);
}

onSearch("data", () => dialog.open && recount());
onCollectionChange(() => dialog.open && refreshSearch().catch(recount));
