// The strip that says, on every page of a search, that it covers only a part of the collection.

import { $, showLines, showText } from "../dom.js";
import { onPress } from "../keys.js";
import { placeWords } from "../pictures/details.js";
import { count, day, number } from "../words.js";
import { VALUES, othersInUse } from "./limit-fields.js";
import { changeSettings, onSearch, search, sorts } from "./search.js";

const strip = $("#limit");
/** Kept so that one click cannot lose a long list of paths. */
let lifted = null;

// Without a time, a date would be read as UTC and could show as the day before.
const localDay = (date) => day(`${date}T00:00`);

function dateWords({ taken_from: from, taken_to: to }) {
  if (from && to) return `dates from ${localDay(from)} to ${localDay(to)}`;
  return from ? `dates from ${localDay(from)} on` : to && `dates up to ${localDay(to)}`;
}

function searchWords({ kind, name, gone, class: className }) {
  const which = `${className ? "the class" : "the matches of"} ${name ? `“${name}”` : "another search"}`;
  return `${kind === "within" ? "" : "all but "}${which}${gone ? " (since deleted)" : ""}`;
}

function scopeWords(scope) {
  const { folder, paths, camera, min_rating: stars, keyword, near, detected } = scope;
  const conditions = [
    folder && `the folder “${folder}”`,
    dateWords(scope),
    paths && `a list of ${count(paths.length, "path")}`,
    camera && `the camera “${camera}”`,
    stars === 0 ? "all but the rejected" : stars && `${count(stars, "star")}${stars < 5 ? " or more" : ""}`,
    keyword && `the keyword “${keyword}”`,
    near && `${near.km.toLocaleString()} km around ${placeWords(near)}`,
    detected && (detected === "*" ? "a detector’s boxes" : `a detector’s “${detected}” boxes`),
    ...othersInUse().map(searchWords),
  ];
  return new Intl.ListFormat("en-GB").format(conditions.filter(Boolean));
}

function droppedWords({ no_value: dropped, conditions }) {
  const lacking = conditions.filter((each) => each.no_value).map(({ kind }) => VALUES[kind]);
  const values = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(lacking);
  return dropped ? ` ${count(dropped, "is", "are")} left out for having no ${values}.` : "";
}

export function limitWords() {
  const { scope, limit } = search;
  if (!limit) return null;
  const outside = sorts
    ? count(limit.outside, "marked picture lies", "marked pictures lie")
    : count(limit.outside, "marked match lies", "marked matches lie");
  return (
    `Limited to ${scopeWords(scope)}: ${number(limit.images)} of ${count(limit.of, "picture")}.` +
    droppedWords(limit) +
    (limit.outside ? ` ${outside} outside, left out of the results.` : "")
  );
}

/** A [title, explanation] for an empty page, if the limit is the cause. */
export const whyLimitIsEmpty = () =>
  search.limit?.images === 0 && search.limit.of > 0
    ? ["No pictures lie within the limit", "Change it or lift it, at the top of this page."]
    : null;

function draw() {
  const { limit } = search;
  if (limit) lifted = null;
  strip.hidden = !limit && !lifted;
  strip.classList.toggle("warns", Boolean(limit && (limit.unmatched_total || !limit.images)));
  showText($("#limit-words"), limitWords() ?? "The limit is lifted.");
  $("#change-limit").hidden = !limit;
  $("#lift-limit").textContent = limit ? "Lift the limit" : "Put it back";
  const { unmatched = [], unmatched_total: total = 0 } = limit ?? {};
  showLines($("#limit-unmatched"), `${count(total, "line")} of the list matched nothing`, unmatched, total);
}

onSearch("data", draw);

document.addEventListener("near", async ({ detail: place }) => {
  await changeSettings({ scope: { near: { km: search.scope?.near?.km, ...place } }, scope_before: null });
});

onPress($("#lift-limit"), async () => {
  const { limit, scope } = search;
  await changeSettings(limit ? { scope: null, scope_before: scope } : { scope: lifted, scope_before: null });
  lifted = limit && scope;
  draw();
});
