// Every class with its count, and the confusion table; or the pictures of one class, open to correction.

import { addressWith, go, parameter } from "../../address.js";
import { get, imageUrl, searchUrl } from "../../api.js";
import { $, $$, el, icon, showText } from "../../dom.js";
import { classIn } from "../../search/class-labels.js";
import { searchId, searchPath } from "../../search/search.js";
import { NONE, SKIP, classes, nameOf, tint } from "../../sorting/classes.js";
import { drawConfusion } from "../../sorting/confusion.js";
import { about, counts, labelNamed, onCounts, unsorted } from "../../sorting/counts.js";
import { ALL, choosing, chosen, drawFilter, showClass } from "../../sorting/filter.js";
import { pictureList } from "../../sorting/list.js";
import { status } from "../../status.js";
import { classCount, count, number } from "../../words.js";

const order = () => (parameter("order") === "least_sure" ? "least_sure" : "surest");
const by = () => (parameter("by") === "model" ? "model" : null);

function withSuggestion(item) {
  return item.by === "model" ? { ...item, suggested: labelNamed(item.class), sureness: item.confidence } : item;
}

async function fetchList(range) {
  const label = chosen();
  if (!label) return { items: [], total: 0, confusion: await get(`${searchPath}/confusion`) };
  const query = { class: classIn(label), none: label === NONE || null, order: order(), by: by(), ...range };
  const list = await get(`${searchPath}/results`, query);
  return { ...list, items: list.items.map(withSuggestion) };
}

function followInPlace(link, changes) {
  link.href = addressWith(changes);
  link.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
    scrollTo(0, 0);
  };
  return link;
}

function card(label) {
  const { total = 0, labelled = 0, covers = [] } = counts.get(label) ?? {};
  const cover = (id) => el("img", { loading: "lazy", src: imageUrl(id, "thumbnail"), alt: "", onerror: ({ target }) => target.remove() });
  const link = el("a", { class: "card" },
    el("span", { class: "covers" }, ...(covers.length ? covers.slice(0, 3).map(cover) : [icon("picture")])),
    el("strong", {}, tint(el("span", { class: "dot" }), label), nameOf(label)),
    el("span", { class: "note" }, total ? `${about(total)} · ${number(labelled)} marked` : "No pictures yet"));
  return el("li", {}, followInPlace(link, choosing(label)));
}

function drawOverview() {
  if (chosen()) return;
  const sorted = [...counts.values()].reduce((sum, { total }) => sum + total, 0);
  $("#overview-words").textContent = `${about(sorted)} sorted into ${classCount(classes.length)}${unsorted ? `, ${about(unsorted)} not yet` : ""}`;
  const isFilled = (label) => counts.get(label)?.total;
  $("#overview .cards").replaceChildren(...[...[...classes, NONE].filter(isFilled), ...classes.filter((label) => !isFilled(label))].map(card));
  followInPlace($("#least-sure"), { ...choosing(ALL), order: "least_sure" }).hidden = !sorted;
}

function onListed({ confusion, items, offset, total, estimated }) {
  [$("#overview").hidden, $("#class-head").hidden] = [!confusion, Boolean(confusion)];
  $("#view").classList.toggle("overview", Boolean(confusion));
  if (confusion) return drawConfusion(confusion);
  drawFilter([NONE]);
  followInPlace($("#to-overview"), { ...choosing(null), order: null, by: null });
  for (const choice of $$("#order input")) choice.checked = choice.value === order();
  $("#unmarked-only").checked = Boolean(by());
  showText($("#range"), total ? `${number(offset + 1)}–${number(offset + items.length)} of ${about(total, estimated)}` : " ");
}

function whyEmpty() {
  if (!chosen()) return null;
  if (status.state === "offline") return ["The pictures are out of reach", "Your marks are safe. The results will be back when the folder is."];
  const marked = counts.get(chosen())?.labelled;
  if (by() && marked) return ["Only marked pictures are in this class", `Untick “Unmarked only” to see its ${count(marked, "picture")}.`];
  return ["No pictures are here yet", "Mark one or two under Sort, and the others like them will appear here."];
}

onCounts(drawOverview);
$("#order").addEventListener("change", ({ target }) => go({ order: target.value, page: null }));
$("#unmarked-only").addEventListener("change", ({ target }) => go({ by: target.checked && "model", page: null }));
pictureList({
  fetchList,
  whyEmpty,
  onListed,
  // A skipped picture is sorted like any other, so only the history lists them.
  showClass: (label) => (label === SKIP ? location.assign(`${searchUrl(searchId, "history")}?show=skip`) : showClass(label)),
});
