// Giving a class to the picture that is shown at full size.

import { $ } from "../dom.js";
import { onKeys } from "../keys.js";
import { step, viewing } from "../pictures/viewer.js";
import { drawChip, inWords, shownOn } from "./chips.js";
import { classKeys } from "./class-keys.js";
import { NONE, SKIP, current, nameOf } from "./classes.js";

const dialog = $("#viewer");
const bar = $("#viewer-classes");
const change = $("#viewer-change");

export function drawViewer() {
  const { grid: { marks, options }, image } = viewing();
  drawChip($(".class-chip", bar), image, marks);
  $("[role=status]", bar).textContent = inWords(image, marks) ?? "";
  $("#viewer-agree").hidden = !shownOn(image, marks).label;
  change.hidden = !options.actions.change || !current(image.suggested);
  if (!change.hidden) $(".name", change).textContent = `Change to ${nameOf(current(image.suggested))}`;
}

function moveOn() {
  step(1);
  drawViewer();
}

function give(label) {
  const { grid, image } = viewing();
  grid.give([image], label);
  if (label) moveOn();
  else drawViewer();
}

function agree() {
  const { grid, image } = viewing();
  if (grid.agree([image])) moveOn();
}

function choose(typed = "") {
  const { grid, image } = viewing();
  grid.ask([image], { anchor: $("#viewer-choose"), typed }, (label) => dialog.open && give(label));
}

const takeSuggestion = () => change.hidden || give(current(viewing().image.suggested));

$(".viewer-foot", dialog).append(bar);
bar.hidden = false;
$("#viewer-zoom").title = "Zoom (+ −)";
$("#viewer-agree").addEventListener("click", agree);
$("#viewer-choose").addEventListener("click", () => choose());
$("#viewer-none").addEventListener("click", () => give(NONE));
$("#viewer-skip").addEventListener("click", () => give(SKIP));
change.addEventListener("click", takeSuggestion);
onKeys(dialog, { ...classKeys({ give, agree, choose }), Enter: takeSuggestion });
