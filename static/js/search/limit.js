// The strip that says, on every page of a search, that it covers only a part of the collection.

import { $, el, showText } from "../dom.js";
import { onPress } from "../keys.js";
import { count, day, number } from "../words.js";
import { changeSettings, onSearch, search } from "./search.js";

const strip = $("#limit");
const unmatchedLines = $("#limit-unmatched");
/** Kept so that one click cannot lose a long list of paths. */
let lifted = null;

// Without a time, a date would be read as UTC and could show as the day before.
const localDay = (date) => day(`${date}T00:00`);

function dateWords({ taken_from: from, taken_to: to }) {
  if (from && to) return `dates from ${localDay(from)} to ${localDay(to)}`;
  return from ? `dates from ${localDay(from)} on` : to && `dates up to ${localDay(to)}`;
}

function scopeWords(scope) {
  const conditions = [
    scope.folder && `the folder “${scope.folder}”`,
    dateWords(scope),
    scope.paths && `a list of ${count(scope.paths.length, "path")}`,
  ];
  return new Intl.ListFormat("en-GB").format(conditions.filter(Boolean));
}

export function limitWords() {
  const { scope, limit } = search;
  if (!limit) return null;
  const outside = count(limit.outside, "marked match lies", "marked matches lie");
  return (
    `Limited to ${scopeWords(scope)}: ${number(limit.images)} of ${count(limit.of, "picture")}.` +
    (limit.outside ? ` ${outside} outside, left out of the results.` : "")
  );
}

/** A [title, explanation] for an empty page, if the limit is the cause. */
export const whyLimitIsEmpty = () =>
  search.limit?.images === 0 && search.limit.of > 0
    ? ["No pictures lie within the limit", "Change it or lift it, at the top of this page."]
    : null;

function drawUnmatched({ unmatched, unmatched_total: total }) {
  $("summary", unmatchedLines).textContent = `${count(total, "line")} of the list matched nothing`;
  const lines = unmatched.length < total ? [...unmatched, "…"] : unmatched;
  $("ul", unmatchedLines).replaceChildren(...lines.map((line) => el("li", {}, line)));
}

function draw() {
  const { limit } = search;
  if (limit) lifted = null;
  strip.hidden = !limit && !lifted;
  strip.classList.toggle("warns", Boolean(limit && (limit.unmatched_total || !limit.images)));
  showText($("#limit-words"), limitWords() ?? "The limit is lifted.");
  $("#change-limit").hidden = !limit;
  $("#lift-limit").textContent = limit ? "Lift the limit" : "Put it back";
  unmatchedLines.hidden = !limit?.unmatched_total;
  if (limit) drawUnmatched(limit);
}

onSearch("data", draw);

onPress($("#lift-limit"), async () => {
  const { limit, scope } = search;
  await changeSettings({ scope: limit ? null : lifted });
  lifted = limit && scope;
  draw();
});
