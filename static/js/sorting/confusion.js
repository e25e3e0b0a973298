// The confusion table: each mark beside what the search would have said without it.

import { searchUrl } from "../api.js";
import { $, el } from "../dom.js";
import { searchId } from "../search/search.js";
import { count, number } from "../words.js";
import { nameOf, placeOf, tint } from "./classes.js";
import { labelNamed } from "./counts.js";
import { choosing } from "./filter.js";

const MOST_COLUMNS = 12;
const MOST_PAIRS = 30;

const sum = (cells) => cells.reduce((total, cell) => total + cell.count, 0);
const named = (label) => el("span", { class: "named" }, tint(el("span", { class: "dot" }), label), el("span", { class: "name" }, nameOf(label)));
const heading = (scope, label) => el("th", { scope, title: nameOf(label) }, named(label));

/** A cell's number, which leads to its pictures. */
function link({ given, taken, count: size }) {
  const query = Object.entries({ ...choosing(given), taken_for: taken }).filter(([, value]) => value);
  const words = `${count(size, "picture")} marked ${nameOf(given)} and taken for ${nameOf(taken)}`;
  return el("a", { href: `${searchUrl(searchId, "history")}?${new URLSearchParams(query)}`, title: words, "aria-label": words }, number(size));
}

function matrix(cells, labels) {
  const rows = Map.groupBy(cells, ({ given }) => given);
  const row = (given) => {
    const entry = (taken) => {
      const cell = rows.get(given).find((each) => each.taken === taken);
      const node = el("td", { class: cell && (given === taken ? "right" : "confused") }, cell && link(cell));
      if (cell) node.style.setProperty("--share", cell.count / sum(rows.get(given)));
      return node;
    };
    return el("tr", {}, heading("row", given), ...labels.map(entry));
  };
  const corner = el("th", { scope: "col", class: "corner" }, "Marked ↓ taken for →");
  return el("table", { class: "matrix" },
    el("thead", {}, el("tr", {}, corner, ...labels.map((label) => heading("col", label)))),
    el("tbody", {}, ...labels.filter((label) => rows.has(label)).map(row)));
}

/** With many classes nearly every cell is empty, so the others are listed. */
function pairs(confused) {
  const row = (cell) => el("tr", {}, el("td", {}, named(cell.given)), el("td", {}, named(cell.taken)), el("td", {}, link(cell)));
  return el("table", { class: "table pairs" },
    el("thead", {}, el("tr", {}, ...["Marked", "Taken for", "Pictures"].map((words) => el("th", { scope: "col" }, words)))),
    el("tbody", {}, ...confused.toSorted((a, b) => b.count - a.count).slice(0, MOST_PAIRS).map(row)));
}

export function drawConfusion({ items }) {
  const cells = items.map((item) => ({ given: labelNamed(item.class), taken: labelNamed(item.taken_for), count: item.count }));
  const labels = [...new Set(cells.flatMap(({ given, taken }) => [given, taken]))].sort((a, b) => placeOf(a) - placeOf(b));
  const confused = cells.filter(({ given, taken }) => given !== taken);
  const isSmall = labels.length <= MOST_COLUMNS;
  $("#confusion").hidden = !cells.length;
  $("#confusion .note").textContent = [
    `Without its own mark, the search would put ${number(sum(cells) - sum(confused))} of ${count(sum(cells), "marked picture")} in the same class.`,
    "Batches seek out the hard ones, so only an audit tells the accuracy.",
    !isSmall && confused.length > MOST_PAIRS && `These are the ${MOST_PAIRS} commonest of ${number(confused.length)} confusions.`,
  ].filter(Boolean).join(" ");
  $("#confusion-table").replaceChildren(...(isSmall ? [matrix(cells, labels)] : confused.length ? [pairs(confused)] : []));
}
