// Earlier searches, to resume.

import { get, imageUrl, newestOnly, searchUrl } from "../api.js";
import { newBadge } from "../arrivals/badge.js";
import { $, el, icon } from "../dom.js";
import { classCount, day, matches, number, searchName, unbroken } from "../words.js";

const AT_FIRST = 5;
const MORE = 50;
const list = $("#searches ul");

function card(search) {
  const cover = (id) =>
    el("img", { src: imageUrl(id, "thumbnail"), alt: "", loading: "lazy", onerror: ({ target }) => target.remove() });
  const standIn = search.text ? el("q", { "aria-hidden": true }, search.text) : icon(search.classes ? "classes" : "search");
  const covers = search.covers.length ? search.covers.slice(0, 3).map(cover) : [standIn];
  const marked = search.classes ? `${classCount(search.classes.length)}, ${number(search.marked)}` : matches(search.marked);
  const facts = `${marked} marked${search.limit ? " within its limit" : ""} · ${unbroken(day(search.updated_at))}`;
  return el("li", {},
    el("a", { class: "card", href: searchUrl(search.id) },
      el("span", { class: "covers" }, ...covers),
      el("strong", {}, searchName(search)),
      el("span", { class: "note" }, facts)),
    newBadge(search));
}

function draw({ items, total }, before = []) {
  list.replaceChildren(...before, ...items.map(card));
  $("#searches").hidden = !total;
  $("#more-searches").hidden = list.children.length >= total;
}

export const showSearches = newestOnly(() => get("/sessions", { limit: AT_FIRST }), draw);

const showMore = newestOnly(
  () => get("/sessions", { limit: MORE, offset: list.children.length }),
  (more) => draw(more, [...list.children]),
);

$("#more-searches").addEventListener("click", showMore);
