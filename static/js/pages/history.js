// Every mark so far, or the doubtful ones, each open to change.

import { go, onAddressChange, parameter } from "../address.js";
import { get, newestOnly } from "../api.js";
import { $, $$, el, showEmpty } from "../dom.js";
import { announce } from "../notices.js";
import { loadPage, showPager } from "../pager.js";
import { whenOpen } from "../search/frame.js";
import { offerImport } from "../search/import.js";
import { markingGrid } from "../search/marking-grid.js";
import { afterMarks } from "../search/outbox.js";
import { SavedMarks } from "../search/saved-marks.js";
import { onSearch, search, searchPath } from "../search/search.js";
import { offerUndo } from "../search/undo.js";
import { status } from "../status.js";
import { fileName, matches, number } from "../words.js";

const PAGE_SIZE = 100;
const EMPTY = {
  all: ["No marks yet", "Whatever you mark, or import, can be changed here."],
  relevant: ["No matches yet", "The pictures that you mark as matches will be here."],
  irrelevant: ["Nothing is marked as no match", "Pictures left unmarked in a batch will be here."],
  skip: ["Nothing was skipped", "Press S on a picture that you cannot decide about."],
  doubts: ["Your marks agree with each other", "Any mark that the others speak against will be here."],
};

const marks = new SavedMarks();

function keep(image) {
  const label = marks.labelOf(image);
  if (!marks.confirms || !label) return;
  marks.set([image], label);
  announce(`${fileName(image.path)}: kept`);
}

function caption({ id, round, missing, label, doubt }) {
  if (marks.confirmed.has(id)) return "Checked";
  if (doubt != null) return label === "relevant" ? "Unlike your matches" : "Looks like a match";
  const gone = status.excluded.length ? "Missing or excluded" : "File missing";
  return missing ? gone : round ? `Round ${round}` : "Example";
}

const grid = markingGrid($("#grid"), {
  marks,
  main: true,
  tools: ["relevant", "irrelevant", "skip"],
  caption,
  extra: () => el("button", { type: "button", class: "keep", "data-tool": "keep", tabindex: -1, title: "This mark is right (K)" }, "Keep"),
  actions: { keep },
});
const filter = () => (Object.hasOwn(EMPTY, parameter("show")) ? parameter("show") : "all");

async function listMarks(range) {
  if (filter() === "doubts") return get(`${searchPath}/doubts`, range);
  const label = filter() === "all" ? null : filter();
  const { items, total } = await get(`${searchPath}/labels`, { label, ...range });
  return { items: items.map((item) => ({ ...item, id: item.image })), total };
}

const show = newestOnly(
  () => afterMarks(() => loadPage(PAGE_SIZE, listMarks)),
  async (list) => {
    for (const choice of $$("#show input")) choice.checked = choice.value === filter();
    showEmpty(list.total ? null : EMPTY[filter()]);
    showPager(list);
    marks.confirms = filter() === "doubts";
    marks.confirmed.clear();
    grid.root.classList.toggle("second-look", marks.confirms);
    $("#doubts-help").hidden = !marks.confirms || !list.total;
    marks.learn(list.items);
    await grid.show(list.items);
  },
);

onSearch("data", () => {
  const { relevant, irrelevant, skipped } = search.pools;
  $("#history-words").textContent =
    `${matches(relevant)}, ${number(irrelevant)} no match, ${number(skipped)} skipped`;
});

$("#show").addEventListener("change", ({ target }) => go({ show: target.value, page: null }));
offerUndo(show);
offerImport(show);
onSearch("elsewhere", show);
onAddressChange(show);
whenOpen(show);
