// The classes beside the pictures, with their keys and counts. A click takes one in hand,
// except beside a list by class, where it is expected to show that class.

import { imageUrl } from "../api.js";
import { $, $$, el, icon } from "../dom.js";
import { announce } from "../notices.js";
import { number } from "../words.js";
import { NONE, SKIP, classes, current, keyOf, nameOf, onClassesChange, tint } from "./classes.js";
import { about, counts, estimated, onCounts } from "./counts.js";
import "./editor.js";

const list = $("#palette");
const help = $("#palette-help");
const HELP = [...help.childNodes];
let grid;

function takeInHand(label) {
  grid.inHand = label;
  tint(grid.root, label).classList.toggle("in-hand", Boolean(label));
  if (grid.options.showClass) return;
  for (const button of $$("button", list)) button.setAttribute("aria-pressed", button.value === label);
  help.classList.toggle("in-hand", Boolean(label));
  help.replaceChildren(...(label ? [`Each picture that you pick is marked “${nameOf(label)}”. Pick that again to stop.`] : HELP));
  if (label) announce(help.textContent);
}

function press(label) {
  if (grid.options.showClass) return grid.options.showClass(label);
  if (grid.selected.length > 1 && !grid.busy) return grid.markAndMoveOn(label);
  takeInHand(label === grid.inHand ? null : label);
  grid.moveTo(grid.cursor, { scroll: false });
}

function entry(label) {
  const sign = el("span", { class: "sign-of-class" }, [NONE, SKIP].includes(label) && icon(label));
  // Tab passes them by, since there may be hundreds and the keys do the same.
  const button = el("button", { type: "button", value: label, tabindex: -1, onclick: () => press(label) },
    sign,
    el("span", { class: "name" }, label === SKIP ? "Skip" : nameOf(label)),
    el("span", { class: "total" }),
    el("kbd", { "aria-hidden": true }, keyOf(label)));
  return el("li", { class: [NONE, SKIP].includes(label) ? "always" : null }, tint(button, label));
}

function drawCounts() {
  for (const button of $$("button", list)) {
    const { total, labelled, covers = [] } = counts.get(button.value) ?? {};
    $(".total", button).textContent = total ? about(total, estimated, "≈") : "";
    button.title = total == null ? "" : `${nameOf(button.value)}: ${about(total)} in all, ${number(labelled)} marked`;
    if (!classes.includes(button.value)) continue;
    // A guess could show another class. The first cover is the most typical mark.
    const src = labelled && covers[0] && imageUrl(covers[0], "thumbnail");
    const sign = $(".sign-of-class", button);
    if (sign.firstChild?.getAttribute("src") === src) continue;
    sign.replaceChildren(...(src ? [el("img", { loading: "lazy", src, alt: "", onerror: ({ target }) => target.remove() })] : []));
  }
}

export function offerPalette(forGrid) {
  grid = forGrid;
  onClassesChange(() => {
    list.replaceChildren(...[...classes, NONE, SKIP].map(entry));
    takeInHand(current(grid.inHand));
    drawCounts();
  });
  onCounts(drawCounts);
  grid.root.addEventListener("rearranged", () => takeInHand(null));
  addEventListener("keydown", ({ key }) => key === "Escape" && grid.inHand && !$("dialog[open]") && takeInHand(null));
}
