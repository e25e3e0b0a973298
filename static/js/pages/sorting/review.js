// Cleaning labels: those that are probably wrong, each with the class that it looks like.

import { get } from "../../api.js";
import { $, el, icon } from "../../dom.js";
import { onKeys } from "../../keys.js";
import { fromApi } from "../../search/class-labels.js";
import { search, searchPath } from "../../search/search.js";
import { current, nameOf, tint } from "../../sorting/classes.js";
import { labelNamed } from "../../sorting/counts.js";
import { pictureList } from "../../sorting/list.js";
import { count, number } from "../../words.js";

const labelled = () => search.pools.relevant + search.pools.irrelevant;
const suggested = (image) => current(image.suggested);
const doubted = (image) => current(image.label);

async function fetchList(range) {
  const list = await get(`${searchPath}/doubts`, range);
  return { ...list, items: list.items.map((item) => ({ ...fromApi(item), suggested: labelNamed(item.suggestion) })) };
}

const answer = (tool, title) => el("button", { type: "button", "data-tool": tool, tabindex: -1, title }, icon(tool === "keep" ? "relevant" : "next"), el("span", { class: "name" }));

function onDrawn(tile, image) {
  const settled = grid.marks.confirmed.has(image.id) && current(grid.marks.labelOf(image));
  for (const [tool, words, label] of [["keep", "Keep", doubted(image)], ["change", "Change to", suggested(image)]]) {
    const button = tint($(`[data-tool=${tool}]`, tile), label);
    button.hidden = !label;
    button.setAttribute("aria-pressed", settled === label);
    $(".name", button).textContent = `${words} ${nameOf(label)}`;
  }
  tile.classList.toggle("settled", Boolean(settled));
  $(".face", tile).ariaLabel += settled ? ", checked" : `, looks like ${nameOf(suggested(image))}`;
}

function settle(images, labelOn) {
  if (grid.agree(images, labelOn)) grid.moveOn();
}

/** A click needs no proof that the picture was seen, and must not scroll the next one under the pointer. */
const byClick = (labelOn) => (image) => grid.give([image], labelOn(image));

const { grid } = pictureList({
  fetchList,
  onDrawn,
  extra: () => el("span", { class: "answers" }, answer("keep", "The mark is right (Space)"), answer("change", "Take the suggestion (Enter)")),
  actions: { keep: byClick(doubted), change: byClick(suggested) },
  whyEmpty: () =>
    labelled()
      ? ["No mark looks wrong", `Any of the ${count(labelled(), "mark")} that the others speak against will be here.`]
      : ["No marks yet", "Sort a few batches, or import labels under History. Those that look wrong will be here."],
  onListed({ total }) {
    $("#range").textContent = total ? `${number(total)} of ${count(labelled(), "mark")}, the most doubtful first` : "";
  },
});

grid.marks.confirms = true;
grid.marks.addEventListener("change", () => {
  const checked = grid.images.filter(({ id }) => grid.marks.confirmed.has(id)).length;
  $("#list-words").textContent = checked ? `${number(checked)} of ${number(grid.images.length)} checked` : "";
});
grid.root.addEventListener("rearranged", () => grid.marks.redraw());
onKeys(document, { Enter: grid.onceInSight(() => settle(grid.selected, suggested)) });
