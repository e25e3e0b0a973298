// The settings dialog, which also copies and deletes the search.

import { get, post, remove, root, searchUrl } from "../api.js";
import { $, el } from "../dom.js";
import { withKey } from "../once.js";
import { status } from "../status.js";
import { erase, keysUnder } from "../storage.js";
import { count, searchName } from "../words.js";
import { readScope, scopeOf, showScope } from "./limit-fields.js";
import { flush } from "./outbox.js";
import { changeSettings, search, searchId, searchPath, tellOtherTabs } from "./search.js";
import { clearError, showError, showRefusal, takenBy } from "./settings-errors.js";

const TEXTS = ["name", "text", "avoid", "strategy"];
const NUMBERS = [
  "batch_size", "diversity", "candidates", "C", "kernel_width", "presumed_negatives", "seed",
];
const SWITCHES = ["bursts", "learn_weights"];

const dialog = $("#settings");
const form = $("#settings-form");
const confirmation = $("#confirm-delete");
const field = (name) => form.elements.namedItem(name);
let strategies, opened;

function readForm() {
  const asNumber = (text) => (text === "all" ? text : text ? Number(text) : null);
  return {
    ...Object.fromEntries(TEXTS.map((name) => [name, field(name).value.trim() || null])),
    ...Object.fromEntries(NUMBERS.map((name) => [name, asNumber(field(name).value)])),
    ...Object.fromEntries(SWITCHES.map((name) => [name, field(name).checked])),
    scope: readScope(),
  };
}

function explainStrategy() {
  const chosen = strategies.find(({ name }) => name === field("strategy").value);
  const overruled = search.mode === "collect" ? " Not used while you collect." : "";
  $("#strategy-summary").textContent = chosen.summary + overruled;
}

export async function openSettings(firstField = "name") {
  strategies ??= (await get("/strategies")).items;
  field("strategy").replaceChildren(...strategies.map(({ name }) => el("option", {}, name)));
  for (const name of [...TEXTS, ...NUMBERS]) field(name).value = search[name] ?? "";
  showScope();
  for (const name of SWITCHES) field(name).checked = search[name];
  field("name").placeholder = searchName({ ...search, name: null });
  for (const name of ["text", "avoid"]) {
    field(name).disabled = !status.model.text && !search[name];
    field(name).placeholder = status.model.text ? "" : "Needs a model";
  }
  clearError();
  explainStrategy();
  opened = readForm();
  dialog.showModal();
  field(firstField).focus();
}

/** The fields that differ, with null for those that are gone. */
function edited(now, before) {
  const names = Object.keys({ ...before, ...now }).filter((name) => JSON.stringify(now?.[name]) !== JSON.stringify(before?.[name]));
  return Object.fromEntries(names.map((name) => [name, now?.[name] ?? null]));
}

/** Only the limits that differ. Two lists of paths could be too much for one request. */
function scopeEdit(now, before) {
  const scope = scopeOf(edited(now, before));
  return { scope, scope_before: scopeOf({ ...edited(before, now), ...(scope?.paths && { paths: null }) }) };
}

/** Hands `use` only what was edited, so that changes made elsewhere stand. */
async function withEdits(use) {
  const edits = edited(readForm(), opened);
  if ("scope" in edits) Object.assign(edits, scopeEdit(edits.scope, opened.scope));
  const wrong = [...form.elements].find(({ name, validity }) => validity.badInput || (name in edits && !validity.valid));
  if (wrong) return showError(wrong, takenBy(wrong) ?? wrong.validationMessage);
  try {
    await use(edits);
  } catch (error) {
    showRefusal(error);
  }
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  withEdits(async (edits) => {
    if (Object.keys(edits).length) await changeSettings(edits);
    dialog.close();
  });
});
field("strategy").addEventListener("change", explainStrategy);

$("#copy-search").addEventListener("click", () =>
  withEdits(async (edits) => {
    await flush();
    const { id } = await post(`${searchPath}/copy`, withKey(`copy of revision ${search.revision}`, edits));
    location.assign(searchUrl(id));
  }),
);

$("#delete-search").addEventListener("click", () => {
  const { relevant, irrelevant, skipped } = search.pools;
  $("p", confirmation).textContent =
    `“${searchName(search)}” and its ${count(relevant + irrelevant + skipped, "mark")} ` +
    "will be gone for good. Your pictures stay as they are.";
  confirmation.showModal();
});

$(".danger", confirmation).addEventListener("click", async () => {
  // It is gone already if an earlier try lost only its reply.
  await remove(searchPath).catch((error) => error.status === 404 || Promise.reject(error));
  keysUnder(`${searchId}:`).forEach(erase);
  tellOtherTabs();
  location.replace(`${root}/`);
});
