// The collection at a glance: its main groups, to open or to search from, and its timeline.

import { parameter } from "../address.js";
import { get, pictureUrl, startSearch } from "../api.js";
import { $, el, icon, iconButton, showText } from "../dom.js";
import { withKey } from "../once.js";
import { status, statusKnown } from "../status.js";
import { count, fileName, likeName, number } from "../words.js";
import { groupName, opener, showOpened } from "./opened.js";
import { showTimeline, within } from "./timeline.js";

/** Fewer are seen at a glance anyway. */
const LEAST_PICTURES = 50;
const AT_FIRST = 12;
const POLL_MS = 1000;

const list = $("#main-groups");
const toggle = $("#all-groups");
let drawn = {};
let timer;

/** Gives null where none is shown. The rest of the page does without it if it fails. */
export async function loadOverview() {
  await statusKnown;
  if (status.images < LEAST_PICTURES || parameter("folder")) return null;
  return get("/overview", { within: within() }).catch(() => null);
}

function card(group) {
  const { id, images, covers, folder } = group;
  const cover = (image) => el("img", { loading: "lazy", src: pictureUrl(image, "thumbnail"), alt: "", onerror: ({ target }) => target.remove() });
  const name = likeName(covers.map(({ path }) => fileName(path)));
  const onclick = () => startSearch(withKey("start", { name, examples: covers.map((image) => image.id) }));
  return el("li", { "data-group": id },
    opener({ group: String(id) }, { "aria-label": `${groupName(group)}: ${count(images, "picture")}` },
      el("span", { class: "covers" }, ...covers.map(cover)),
      el("span", { class: "about" }, el("strong", {}, number(images)), folder && icon("folder"), el("span", { class: "note", title: folder && `Mostly in ${folder}` }, folder ? fileName(folder) : images === 1 ? "picture" : "pictures"))),
    iconButton("search", `Find more like the pictures shown for group ${id}`, { title: "Find more like these", onclick }));
}

function drawGroups({ state, groups }) {
  const placeholder = () => el("li", { "aria-hidden": true }, el("span", { class: "covers" }), el("span", { class: "about" }));
  const focused = list.contains(document.activeElement) && document.activeElement.closest("li").dataset.group;
  list.replaceChildren(...(state === "building" ? Array.from({ length: AT_FIRST }, placeholder) : groups.map(card)));
  if (focused) $(`[data-group="${focused}"] a`, list)?.focus({ preventScroll: true });
  drawToggle();
}

function drawToggle() {
  const all = toggle.ariaExpanded === "true";
  list.classList.toggle("all", all);
  showText(toggle, list.children.length > AT_FIRST && (all ? "Show fewer" : `Show all ${list.children.length}`));
}

/** Calls `again` in a moment if the server is still at work on it. */
export function showOverview(overview, again) {
  clearTimeout(timer);
  $("#glance").hidden = !overview;
  showOpened(overview?.groups ?? []);
  if (!overview) return;
  const { state, groups, timeline, undated, by_model: byModel } = overview;
  if (state !== "ready") timer = setTimeout(() => document.hidden ? showOverview(overview, again) : again(), POLL_MS);
  const words = `${count(groups.length, "group")}, by ${byModel ? "subject" : "colour and texture"}`;
  showText($("#glance-words"), state === "building" ? "Looking for the main groups…" : words);
  const now = { groups: JSON.stringify(state !== "building" && groups), timeline: JSON.stringify([timeline, undated, parameter("period")]) };
  if (now.groups !== drawn.groups) drawGroups(overview);
  if (now.timeline !== drawn.timeline) showTimeline(overview);
  drawn = now;
  for (const item of list.children) $("a", item)?.setAttribute("aria-current", item.dataset.group === parameter("group"));
}

toggle.addEventListener("click", () => {
  toggle.ariaExpanded = toggle.ariaExpanded !== "true";
  drawToggle();
});
