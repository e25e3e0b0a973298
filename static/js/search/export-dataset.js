// The dialog that exports a training set. Its numbers are the server's count of what the download holds.

import { apiUrl, get, newestOnly } from "../api.js";
import { $, $$, el, showRows } from "../dom.js";
import { compareAll, progressWords } from "../duplicates.js";
import { onCollectionChange } from "../status.js";
import { read, write } from "../storage.js";
import { count, number } from "../words.js";
import { roughly, showFigures } from "./chances.js";
import { limitWords } from "./limit.js";
import { flush } from "./outbox.js";
import { onSearch, search, searchPath } from "./search.js";

const CHANGED = "The numbers have changed. Check them, and download again.";

const dialog = $("#dataset");
const form = $("#dataset-form");
const { train, val, test, together, test_marked, marked, with_none, least, seed, format } = form.elements;
const chosen = [val, test, together, test_marked, marked, with_none, least, seed];
const setting = (field) => (field.type === "checkbox" ? "checked" : "value");
/** Null while they are unknown. */
let counts = null;

const options = () => ({
  split: [train, val, test].map((field) => Number(field.value)).join("/"),
  seed: seed.valueAsNumber,
  together: together.value,
  test_marked: test_marked.checked,
  marked: marked.checked,
  with_none: with_none.checked,
  min_confidence: least.valueAsNumber / 100,
});

function mistake() {
  const field = $$("input:invalid", form)[0];
  if (field) return `${field.labels[0].textContent.replace(", %", "").trim()} is a whole number from ${field.min} to ${number(field.max)}.`;
  return train.value < 1 && "Validation and test leave nothing to train on.";
}

function whose() {
  const { marked, predicted, expected_wrong: wrong, missing } = counts;
  return [
    predicted ? `${number(marked)} marked by you and ${number(predicted)} by the search. Of those, estimated wrong: ${roughly(wrong)}.` : "All are marked by you.",
    missing && `${count(missing, "picture is", "pictures are")} left out, because of missing files.`,
    limitWords(),
  ].filter(Boolean).join(" ");
}

function draw({ known = null, reason = "" }) {
  counts = known;
  const shown = (name) => (counts ? number(counts[name]) : "–");
  showFigures($("#dataset-summary dl"), [["Train", shown("train")], ["Validation", shown("val")], ["Test", shown("test")]]);
  const { classes = [], warnings = [] } = counts ?? {};
  $("#dataset-summary p").textContent = classes.length ? whose() : "";
  $("#dataset-warnings").hidden = !warnings.length;
  $("#dataset-warnings").replaceChildren(...warnings.map((words) => el("li", {}, words)));
  if (counts || reason) {
    $("#dataset-classes").hidden = !classes.length;
    showRows($("#dataset-classes table"), classes.map((each) => [each.folder, ...[each.train, each.val, each.test].map(number)]));
  }
  $("#dataset-reason").textContent = counts && !classes.length ? "No picture has a class yet, or none that these options leave." : reason;
  $("#dataset-download").disabled = !classes.length;
}

async function fetchCounts() {
  train.value = Math.max(0, 100 - val.value - test.value);
  if (mistake()) return { reason: mistake() };
  try {
    await flush();
    const { message } = await compareAll(({ progress }) => {
      if (progress) $("#dataset-summary p").textContent = `First, duplicates. ${progressWords(progress)}`;
    });
    return message ? { reason: message } : mistake() ? { reason: mistake() } : { known: await get(`${searchPath}/dataset`, options()) };
  } catch (error) {
    return { reason: error.message };
  }
}

const recount = newestOnly(fetchCounts, draw);

$("#open-dataset").addEventListener("click", () => {
  // Pictures keep their splits only under the same choices, so the last ones are offered again.
  const last = read(`dataset:${search.id}`) ?? {};
  for (const field of chosen) field[setting(field)] = last[field.name] ?? field[setting(field)];
  draw({});
  $("#export").close();
  dialog.showModal();
  recount();
});
onSearch("data", () => dialog.open && recount());
onCollectionChange(() => dialog.open && recount());
form.addEventListener("input", ({ target }) => {
  if (target === format) return;
  draw({});
  recount();
});
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const [seen, query] = [JSON.stringify(counts), { ...options(), format: format.value }];
  const choices = Object.fromEntries(chosen.map((field) => [field.name, field[setting(field)]]));
  draw(await fetchCounts());
  if (!counts?.classes.length) return;
  // Nothing is downloaded but what the dialog has described.
  if (JSON.stringify(counts) !== seen) return void ($("#dataset-reason").textContent = CHANGED);
  write(`dataset:${search.id}`, choices);
  el("a", { href: apiUrl(`${searchPath}/dataset/export`, query), download: "" }).click();
});
