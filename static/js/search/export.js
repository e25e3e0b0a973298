// The export dialog. Every number in it is the server's count of what that download holds.

import { apiUrl, get, newestOnly } from "../api.js";
import { $, $$, el, showText } from "../dom.js";
import { onCollectionChange } from "../status.js";
import { count, number } from "../words.js";
import { auditWords, expected, roughly, showFigures } from "./chances.js";
import { OUT_OF_REACH, drawDownloads, drawMissing } from "./downloads.js";
import "./export-boxes.js";
import "./export-dataset.js";
import "./export-every.js";
import { limitWords } from "./limit.js";
import { lineWords } from "./line.js";
import { flush } from "./outbox.js";
import { fetchAudit } from "./progress.js";
import { onSearch, refreshSearch, search, searchPath } from "./search.js";

const UNTRAINED = "The search has learnt nothing yet.";
const CHANGED = "The numbers have changed. Check them, and download again.";

const dialog = $("#export");
const form = $("#export-form");
const { select, k, format } = form.elements;
/** Null while they are unknown. */
let counts = null;
let failure = null;

const wantedK = () => (k.validity.valid ? k.valueAsNumber : null);

/** Why the chosen pictures cannot be downloaded, if they cannot. */
function obstacle() {
  if (format.value === "zip" && !counts.reachable) return OUT_OF_REACH;
  if (select.value === "top" && !counts.trained) return UNTRAINED;
  if (select.value === "top" && !wantedK()) return "Say how many, as a whole number from 1 up.";
  if (counts[select.value] !== 0) return null;
  if (select.value === "matches" && counts.trained) return "Nothing is marked as a match or above the cut. “The best” gives the nearest pictures.";
  return select.value === "top" ? "There are no results to export." : "There are no such matches to export.";
}

/** Of the chosen pictures: how many there are, how many nobody marked, and how many should be wrong. */
function chosen() {
  if (counts?.[select.value] == null) return null;
  const [predicted, wrong] = {
    matches: [counts.predicted, counts.expected_wrong],
    marked: [0, 0],
    top: [counts.top_predicted, counts.top_expected_wrong],
  }[select.value];
  return { all: counts[select.value], predicted, wrong };
}

function drawWhose() {
  const { all, predicted, wrong } = chosen() ?? {};
  const shown = (words) => (all == null ? "–" : words);
  // An audit judges the matches, and no other choice of pictures.
  const isMatches = select.value === "matches";
  const backed = isMatches && counts?.backed;
  showFigures($("#export-whose dl"), [
    ["Marked by you", shown(number(all - predicted))],
    ["Found by the search", shown(number(predicted))],
    [expected("wrong", backed), shown(roughly(wrong))],
  ]);
  const ranked = all != null && isMatches && counts.trained;
  const estimate = isMatches && counts?.estimate;
  const otherwise = predicted ? "Audits do not check this choice." : "Your own marks are taken to be right.";
  showText($("#export-missed"), ranked && `${expected("missed", backed)}: ${roughly(counts.expected_missed)}.`);
  $("#export-audit").textContent = all == null ? "" : ranked || estimate ? auditWords(estimate) : otherwise;
  $("#export-audit").classList.toggle("answered", Boolean(estimate));
}

function drawChoices() {
  drawWhose();
  for (const name of ["matches", "marked", "top"]) {
    // The field beside it says how many are best, unless there are fewer.
    const known = counts?.[name] != null && (name !== "top" || (counts.trained && counts.top < wantedK()));
    $(`#export-${name}`).textContent = known ? number(counts[name]) : "";
  }
  const untrained = counts?.trained === false;
  k.disabled = $("[value=top]", form).disabled = untrained;
  showText($("#export-untrained"), untrained && UNTRAINED);
  const reason = counts ? obstacle() : failure;
  $("#export-reason").textContent = reason ?? "";
  $("#export-download").disabled = Boolean(counts && reason) || !(failure || chosen());
}

function drawNotes() {
  const { companions } = counts;
  showText($("#export-notice"), search.notice);
  showText($("#export-limit"), limitWords());
  showText($("#export-line"), lineWords(counts));
  showText(
    $("#export-companions"),
    companions && `RAW files go with their JPEGs and are extra: ${number(companions)} with your matches.`,
  );
  drawMissing(counts, "match is", "matches are");
}

function drawTaught() {
  const { training, labels, trained, reachable } = counts;
  const offers = {
    training: [count(training, "picture"), reachable ? !training && (labels ? "No picture that is still there is marked as a match or no match." : "No picture is marked yet.") : OUT_OF_REACH],
    labels: [count(labels, "mark"), !labels && "Nothing is marked yet."],
    concept: ["", !trained && UNTRAINED],
  };
  drawDownloads(offers);
}

async function fetchCounts() {
  try {
    await flush();
    const [known, { estimate }] = await Promise.all([get(`${searchPath}/counts`, { k: wantedK() }), fetchAudit()]);
    return { known: { ...known, estimate } };
  } catch (error) {
    return { error };
  }
}

function draw({ known = null, error }) {
  [counts, failure] = [known, error && `The pictures could not be counted. ${error.message}`];
  dialog.removeAttribute("aria-busy");
  drawChoices();
  if (!counts) return;
  drawNotes();
  drawTaught();
}

const recount = newestOnly(fetchCounts, draw);

export function openExport() {
  counts = failure = null;
  drawChoices();
  for (const note of $$(".export-notes > *")) note.hidden = true;
  for (const size of $$(".size", dialog)) size.textContent = "";
  // Marks may still be on their way.
  for (const link of $$(".downloads a")) link.removeAttribute("href");
  dialog.setAttribute("aria-busy", true);
  dialog.showModal();
  // Another device tells this page nothing. The answer's "data" starts the count.
  return refreshSearch().catch(recount);
}

onSearch("data", () => dialog.open && recount());
// The search's notice changes with the collection too.
onCollectionChange(() => dialog.open && refreshSearch().catch(recount));

k.addEventListener("input", () => {
  select.value = "top";
  if (counts) counts.top = null;
  drawChoices();
  recount();
});
form.addEventListener("change", drawChoices);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const seen = $("#export-whose dl").textContent;
  draw(await fetchCounts());
  if (!counts || obstacle()) return;
  // Nothing is downloaded but what the dialog has described.
  if ($("#export-whose dl").textContent !== seen) return void ($("#export-reason").textContent = CHANGED);
  const query = { format: format.value, select: select.value, k: select.value === "top" ? wantedK() : null };
  el("a", { href: apiUrl(`${searchPath}/export`, query), download: "" }).click();
});
