// The dialog that exports boxes.

import { apiUrl, get } from "../api.js";
import { $, $$, el, showText } from "../dom.js";
import { compareAll, progressWords } from "../duplicates.js";
import { count, number, searchName } from "../words.js";
import { showFigures } from "./chances.js";
import { countedDownload } from "./counted-download.js";
import { flush } from "./outbox.js";
import { search } from "./search.js";

const SEARCHES_LISTED = 200;

const form = $("#box-form");
const { imported, proposed, marked, split, format } = form.elements;

const chosen = () => $$("#box-classes :checked").map((box) => box.value);
const choice = () => ({
  search: chosen(),
  format: format.value,
  split: split.checked ? "80/20/0" : format.value === "yolo" ? "100/0/0" : null,
  imported: imported.checked,
  proposed: proposed.checked,
  marked: marked.checked,
});

function obstacle(counts) {
  if (!counts.reachable) return "The folder is out of reach.";
  if (counts.boxes) return null;
  if (!counts.unboxed) return "There are no matches yet.";
  return `No match has a box. Draw some in the viewer${proposed.checked ? "" : ", or take the coarse outlines"}.`;
}

function notes(counts) {
  const { predicted, disputed, missing, classes, splits, leaking } = counts;
  const renamed = classes.filter(({ name, category }) => category && category !== "*" && category !== name);
  const quoted = (some) => new Intl.ListFormat("en-GB").format(some.map(({ name }) => `“${name}”`));
  return [
    ...[...Map.groupBy(renamed, (each) => each.category)].map(([category, some]) => `The detector’s “${category}” goes out as ${quoted(some)}.`),
    split.checked && counts.images && `${count(splits.train ?? 0, "picture")} to train on, ${number(splits.val ?? 0)} to validate.`,
    leaking && `${count(leaking, "picture is", "pictures are")} left out, because a duplicate is in the other split.`,
    predicted && `${count(predicted, "box is", "boxes are")} on matches that you have not marked.`,
    disputed && `${count(disputed, "box is", "boxes are")} left out, because two classes claim ${disputed === 1 ? "it" : "them"}.`,
    missing && `${count(missing, "match is", "matches are")} left out, because of missing files.`,
  ];
}

function draw({ counts, reason }) {
  const shown = (value) => (counts ? number(value) : "–");
  $("#box-own").textContent = shown(counts?.drawn + counts?.confirmed);
  $("#box-imported").textContent = imported.checked ? shown(counts?.imported) : "";
  $("#box-proposed").textContent = proposed.checked ? shown(counts?.proposed) : "";
  for (const row of $$("#box-classes label")) {
    const own = counts?.classes.filter((each) => each.searches.includes($("input", row).value)) ?? [];
    $(".amount", row).textContent = own.length ? number(own.reduce((sum, each) => sum + each.boxes, 0)) : "";
  }
  showFigures($("#box-summary dl"), [
    ["Boxes", shown(counts?.boxes)],
    ["Pictures", shown(counts?.images)],
    ["With no box", shown(counts?.unboxed)],
  ]);
  showText($("#box-summary p"), counts && notes(counts).filter(Boolean).join(" "));
  $("#box-reason").textContent = (counts ? obstacle(counts) : reason) ?? "";
  $("#box-download").disabled = !counts || Boolean(obstacle(counts));
}

async function fetchCounts() {
  if (!chosen().length) return { reason: "Choose a search." };
  try {
    await flush();
    // No edited copy of a picture to train on may be one to validate.
    if (split.checked) await compareAll(({ progress }) => $("#box-download").disabled && showText($("#box-summary p"), progressWords(progress)));
    return { counts: await get("/boxes/counts", choice()) };
  } catch (error) {
    return { reason: `The boxes could not be counted. ${error.message}` };
  }
}

const recount = countedDownload(form, { fetchCounts, draw, address: () => apiUrl("/boxes/export", choice()) });

function classChoice(each) {
  const box = el("input", { type: "checkbox", value: each.id, checked: each.id === search.id ? "" : null });
  return el("label", { class: "check" }, box, el("span", {}, searchName(each)), el("span", { class: "amount" }));
}

async function open() {
  const [{ items }, { imports }] = await Promise.all([get("/sessions", { limit: SEARCHES_LISTED }), get("/detections")]);
  $("#box-classes").replaceChildren(...[search, ...items.filter(({ id }) => id !== search.id)].map(classChoice));
  $("#box-imported-choice").hidden = !imports.length;
  $("#export").close();
  $("#export-boxes").showModal();
  $("#box-classes input").focus();
  await recount();
}

$("#open-export-boxes").addEventListener("click", open);
form.addEventListener("change", ({ target }) => {
  if (target === format && format.value === "yolo") split.checked = true;
  recount();
});
