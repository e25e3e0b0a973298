// The limits in the settings dialog. Each says what it would leave, while it is being typed.

import { get, post } from "../api.js";
import { $, $$, el } from "../dom.js";
import { suggestFolders } from "../suggestions.js";
import { count, number, searchName } from "../words.js";
import { search, searchId } from "./search.js";

/** What a picture lacks, when a limit of each kind drops it for having no value. */
export const VALUES = { taken: "date", camera: "camera", rating: "rating", keyword: "keywords", near: "place" };

const TEXTS = ["folder", "taken_from", "taken_to", "camera", "keyword", "detected"];
const DEGREES = /^\s*([-+]?\d+\.?\d*)\s*°?\s*([NS])?\s*[,;\s]\s*([-+]?\d+\.?\d*)\s*°?\s*([EW])?\s*$/i;
const SUGGESTED = 200;
const LISTED_SEARCHES = 1000;
const TYPING_MS = 250;

const fields = $("#limit-fields");
const field = (name) => $(`[name="${name}"]`, fields);
const groups = $$("[data-others]", fields);
/** The searches and classes to choose among, from each one's value in a select to its name. */
let choices = new Map();
let collection = { with_value: {}, cameras: [], keywords: [], detected: [] };
let searches = [];
let typing;

const valueOf = (other) => JSON.stringify({ search: other.search, class: other.class ?? null });
const chosenIn = (group) => [...new Set($$("select", group).map(({ value }) => value).filter(Boolean))];

/** The searches that limit this one: each {search, class}, with its condition's kind, name and `gone`. */
export function othersInUse() {
  const others = [...(search.scope?.within ?? []), ...(search.scope?.not_within ?? [])];
  const conditions = search.limit?.conditions.filter(({ kind }) => kind.endsWith("within")) ?? [];
  return conditions.map((condition, at) => ({ ...condition, ...others[at] }));
}

function readNear() {
  const near = field("near");
  const [, north, pole, east, side] = near.value.match(DEGREES) ?? [];
  const latitude = north * (/s/i.test(pole ?? "") ? -1 : 1);
  const longitude = east * (/w/i.test(side ?? "") ? -1 : 1);
  const isPlace = Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180;
  if (!near.value.trim()) return null;
  // Anything else goes to the server, whose refusal names this field.
  return isPlace ? { latitude, longitude, km: Number(field("km").value || 1) } : near.value;
}

/** The limits that are set, or null if none is. */
export function scopeOf(limits) {
  const given = Object.entries(limits).filter(([, value]) => value !== null && value.length !== 0);
  return given.length ? Object.fromEntries(given) : null;
}

export function readScope() {
  const text = ({ value }) => (value.trim() ? value : null);
  const stars = field("min_rating").value;
  return scopeOf({
    ...Object.fromEntries(TEXTS.map((name) => [name, text(field(name))])),
    min_rating: stars ? Number(stars) : null,
    near: readNear(),
    paths: field("paths").value.split("\n").filter((line) => line.trim()),
    ...Object.fromEntries(groups.map((group) => [group.dataset.others, chosenIn(group).map((value) => JSON.parse(value))])),
  });
}

function leavesWords({ kind, images, no_value: dropped }, all) {
  const lacking = dropped ? ` Drops ${number(dropped)} with no ${VALUES[kind]}.` : "";
  return `Leaves ${number(images)} of ${number(all)}.${lacking}`;
}

function showCounts(limit) {
  const conditions = [...(limit?.conditions ?? [])];
  for (const note of $$("[data-leaves]", fields)) {
    const at = conditions.findIndex(({ kind }) => kind === note.dataset.leaves);
    note.textContent = at < 0 ? "" : leavesWords(conditions.splice(at, 1)[0], limit.of);
  }
  const several = limit?.conditions.length > 1;
  $("#limits-together").textContent = several ? `Together they leave ${count(limit.images, "picture")}.` : "";
}

// What is half typed may be refused. Saving says why.
async function recount() {
  const scope = readScope();
  const limit = scope && (await post("/limits", scope).catch(() => null));
  if (JSON.stringify(scope) === JSON.stringify(readScope())) showCounts(limit);
}

/** A select for each chosen search, and one more for the next, if any is left. */
function drawOthers(group, chosen) {
  const { others: kind, words } = group.dataset;
  const rows = (chosen.length < choices.size ? [...chosen, ""] : chosen).map((value, at) => {
    const offered = [...choices].filter(([each]) => each === value || !chosen.includes(each));
    if (value && !choices.has(value)) offered.push([value, "A deleted search"]);
    const options = offered.map(([each, name]) => el("option", { value: each }, name));
    const none = el("option", { value: "" }, at && !value ? "Add another…" : "No search");
    const select = el("select", { "aria-label": at ? `${words} (${at + 1})` : words }, none, ...options);
    select.value = value;
    return el("label", { class: "field" }, !at && words, select, value && el("small", { "data-leaves": kind }));
  });
  group.hidden = !rows.length;
  group.replaceChildren(...rows);
}

function listChoices() {
  const named = searches.filter(({ id }) => id !== searchId).flatMap((other) => {
    const name = (each) => (each === null ? searchName(other) : `${searchName(other)}: ${each}`);
    return (other.classes ?? [null]).map((each) => [valueOf({ search: other.id, class: each }), name(each)]);
  });
  choices = new Map(named);
  for (const { name, gone, ...other } of othersInUse()) {
    const value = valueOf(other);
    if (!choices.has(value)) choices.set(value, `${name || "A search"}${gone ? " (deleted)" : ""}`);
  }
}

function offerValues(category) {
  const { with_value: withValue, cameras, keywords, detected } = collection;
  const options = (values) => values.map(({ name, images }) => el("option", { value: name }, count(images, "picture")));
  $("#camera-names").replaceChildren(...options(cameras));
  $("#keyword-names").replaceChildren(...options(keywords));
  const categories = new Set([...detected.map(({ name }) => name), category || "*"]);
  categories.delete("*");
  field("detected").replaceChildren(
    el("option", { value: "" }, "Does not matter"),
    el("option", { value: "*" }, "Of any kind"),
    ...[...categories].map((name) => el("option", { value: name }, name)),
  );
  field("detected").value = category;
  for (const label of $$("[data-kind]", fields)) {
    const { kind } = label.dataset;
    const isSet = search.limit?.conditions.some((each) => each.kind === kind);
    label.hidden = !(isSet || withValue[kind] || (kind === "detected" && detected.length));
  }
}

/** The dialog does not wait for these, as a large collection takes a moment to count. */
async function refreshChoices() {
  const asked = [get("/limits", { limit: SUGGESTED }), get("/sessions", { limit: LISTED_SEARCHES })];
  const answers = await Promise.all(asked).catch(() => null);
  if (!answers) return;
  const before = JSON.stringify([...choices]);
  [collection, { items: searches }] = answers;
  offerValues(field("detected").value);
  listChoices();
  if (JSON.stringify([...choices]) === before) return;
  for (const group of groups) drawOthers(group, chosenIn(group));
  recount();
}

/** Fills the fields from the search's scope. */
export function showScope() {
  const scope = search.scope ?? {};
  offerValues(scope.detected ?? "");
  listChoices();
  for (const name of [...TEXTS, "min_rating"]) field(name).value = scope[name] ?? "";
  field("paths").value = scope.paths?.join("\n") ?? "";
  field("near").value = scope.near ? `${+scope.near.latitude.toFixed(6)}, ${+scope.near.longitude.toFixed(6)}` : "";
  field("km").value = scope.near?.km ?? "";
  for (const group of groups) drawOthers(group, (scope[group.dataset.others] ?? []).map(valueOf));
  showCounts(search.limit);
  refreshChoices();
}

suggestFolders(field("folder"));
fields.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(recount, TYPING_MS);
});
for (const group of groups) {
  group.addEventListener("change", ({ target }) => {
    const at = $$("select", group).indexOf(target);
    drawOthers(group, chosenIn(group));
    const selects = $$("select", group);
    (selects[at] ?? selects.at(-1)).focus();
  });
}
