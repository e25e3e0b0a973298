// The settings dialog, which also copies and deletes the search.

import { get, post, remove, root, searchUrl } from "../api.js";
import { $, el } from "../dom.js";
import { status } from "../status.js";
import { erase, keysUnder } from "../storage.js";
import { count, searchName } from "../words.js";
import { flush } from "./outbox.js";
import { changeSettings, search, searchId, searchPath, tellOtherTabs } from "./search.js";

const TEXTS = ["name", "text", "strategy"];
const NUMBERS = [
  "batch_size", "diversity", "candidates", "C", "kernel_width", "presumed_negatives", "seed",
];
const SCOPE = ["folder", "taken_from", "taken_to"];
const SUGGESTED_FOLDERS = 200;

const dialog = $("#settings");
const form = $("#settings-form");
const confirmation = $("#confirm-delete");
const field = (name) => form.elements.namedItem(name);
let strategies, opened;

function readScope() {
  const scope = Object.fromEntries(SCOPE.map((name) => [name, field(name).value || null]));
  scope.folder = scope.folder?.replace(/^\/+|\/+$/g, "") || null;
  const paths = field("paths").value.split("\n").filter((line) => line.trim());
  scope.paths = paths.length ? paths : null;
  const given = Object.entries(scope).filter(([, value]) => value);
  return given.length ? Object.fromEntries(given) : null;
}

function readForm() {
  const asNumber = (text) => (text === "all" ? text : text ? Number(text) : null);
  return {
    ...Object.fromEntries(TEXTS.map((name) => [name, field(name).value.trim() || null])),
    ...Object.fromEntries(NUMBERS.map((name) => [name, asNumber(field(name).value)])),
    learn_weights: field("learn_weights").checked,
    scope: readScope(),
  };
}

function explainStrategy() {
  const chosen = strategies.find(({ name }) => name === field("strategy").value);
  const overruled = search.mode === "collect" ? " Not used while you collect." : "";
  $("#strategy-summary").textContent = chosen.summary + overruled;
}

async function suggestFolders() {
  const parent = field("folder").value.split("/").slice(0, -1).join("/");
  const { items } = await get("/folders", { parent, limit: SUGGESTED_FOLDERS });
  $("#folder-names").replaceChildren(...items.map(({ path }) => el("option", { value: path })));
}

export async function openSettings() {
  strategies ??= (await get("/strategies")).items;
  field("strategy").replaceChildren(...strategies.map(({ name }) => el("option", {}, name)));
  for (const name of [...TEXTS, ...NUMBERS]) field(name).value = search[name] ?? "";
  for (const name of SCOPE) field(name).value = search.scope?.[name] ?? "";
  field("paths").value = search.scope?.paths?.join("\n") ?? "";
  field("learn_weights").checked = search.learn_weights;
  field("name").placeholder = searchName({ ...search, name: null });
  field("text").disabled = !status.model.text && !search.text;
  field("text").placeholder = status.model.text ? "" : "Needs a model";
  $("#settings-error").textContent = "";
  explainStrategy();
  opened = readForm();
  dialog.showModal();
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  // Only what was edited, so that changes made in another tab stand.
  const edited = Object.entries(readForm()).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(opened[name]),
  );
  try {
    if (edited.length) await changeSettings(Object.fromEntries(edited));
    dialog.close();
  } catch (error) {
    $("#settings-error").textContent = error.message;
  }
});
field("strategy").addEventListener("change", explainStrategy);
field("folder").addEventListener("focus", suggestFolders);
field("folder").addEventListener("input", suggestFolders);

$("#copy-search").addEventListener("click", async () => {
  await flush();
  location.assign(searchUrl((await post(`${searchPath}/copy`)).id));
});

$("#delete-search").addEventListener("click", () => {
  const { relevant, irrelevant, skipped } = search.pools;
  $("p", confirmation).textContent =
    `“${searchName(search)}” and its ${count(relevant + irrelevant + skipped, "mark")} ` +
    "will be gone for good. Your pictures stay as they are.";
  confirmation.showModal();
});

$(".danger", confirmation).addEventListener("click", async () => {
  await remove(searchPath);
  keysUnder(`${searchId}:`).forEach(erase);
  tellOtherTabs();
  location.replace(`${root}/`);
});
