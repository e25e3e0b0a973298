// The dialog that exports a training set.

import { apiUrl, get } from "../api.js";
import { $, $$, el, showRows } from "../dom.js";
import { compareAll, progressWords } from "../duplicates.js";
import { read, write } from "../storage.js";
import { count, number } from "../words.js";
import { roughly, showFigures } from "./chances.js";
import { countedDownload } from "./counted-download.js";
import { limitWords } from "./limit.js";
import { flush } from "./outbox.js";
import { search, searchPath } from "./search.js";

const form = $("#dataset-form");
const { train, val, test, together, test_marked, marked, with_none, least, seed, format } = form.elements;
const chosen = [val, test, together, test_marked, marked, with_none, least, seed];
const setting = (field) => (field.type === "checkbox" ? "checked" : "value");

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

function whose({ marked, predicted, expected_wrong: wrong, missing }) {
  return [
    predicted ? `${number(marked)} marked by you and ${number(predicted)} by the search. Of those, estimated wrong: ${roughly(wrong)}.` : "All are marked by you.",
    missing && `${count(missing, "picture is", "pictures are")} left out, because of missing files.`,
    limitWords(),
  ].filter(Boolean).join(" ");
}

function draw({ counts, reason = "" }) {
  const shown = (name) => (counts ? number(counts[name]) : "–");
  showFigures($("#dataset-summary dl"), [["Train", shown("train")], ["Validation", shown("val")], ["Test", shown("test")]]);
  const { classes = [], warnings = [] } = counts ?? {};
  $("#dataset-summary p").textContent = classes.length ? whose(counts) : (counts && limitWords()) || "";
  $("#dataset-warnings").hidden = !warnings.length;
  $("#dataset-warnings").replaceChildren(...warnings.map((words) => el("li", {}, words)));
  if (counts || reason) {
    $("#dataset-classes").hidden = !classes.length;
    showRows($("#dataset-classes table"), classes.map((each) => [each.folder, ...[each.train, each.val, each.test].map(number)]));
  }
  $("#dataset-reason").textContent = counts && !classes.length ? `No picture ${search.limit ? "within the limit " : ""}has a class yet, or none that these options leave.` : reason;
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
    return message ? { reason: message } : mistake() ? { reason: mistake() } : { counts: await get(`${searchPath}/dataset`, options()) };
  } catch (error) {
    return { reason: error.message };
  }
}

const recount = countedDownload(form, {
  fetchCounts,
  draw,
  address: () => apiUrl(`${searchPath}/dataset/export`, { ...options(), format: format.value }),
  onDownload: () => write(`dataset:${search.id}`, Object.fromEntries(chosen.map((field) => [field.name, field[setting(field)]]))),
});

$("#open-dataset").addEventListener("click", () => {
  // Pictures keep their splits only under the same choices, so the last ones are offered again.
  const last = read(`dataset:${search.id}`) ?? {};
  for (const field of chosen) field[setting(field)] = last[field.name] ?? field[setting(field)];
  $("#export").close();
  $("#dataset").showModal();
  recount();
});
form.addEventListener("input", ({ target }) => target === format || recount());
