// The class that a picture was given, or that is suggested for it, written on the picture.

import { $, $$, el, icon } from "../dom.js";
import { shots } from "../pictures/marks.js";
import { figure } from "../search/chances.js";
import { NONE, SKIP, current, nameOf, tint } from "./classes.js";

/** What a picture shows: {label, given}, where `given` tells a mark from a suggestion. */
export function shownOn(shot, marks) {
  const given = current(marks.labelOf(shot));
  return { label: given ?? current(shot.suggested), given: Boolean(given) };
}

export function inWords(shot, marks) {
  const { label, given } = shownOn(shot, marks);
  if (given || !label) return nameOf(label);
  return `suggested: ${nameOf(label)}${shot.sureness == null ? "" : `, ${figure(shot.sureness)} sure`}`;
}

export function drawChip(chip, shot, marks) {
  const { label, given } = shownOn(shot, marks);
  chip.hidden = !label;
  if (!label) return;
  tint(chip, label).classList.toggle("given", given);
  const name = el("span", { class: "name" }, nameOf(label));
  const doubt = shot.sureness == null ? "?" : ` ${figure(shot.sureness)}`;
  chip.replaceChildren(...(given ? [icon([NONE, SKIP].includes(label) ? label : "relevant"), name] : [name, doubt]));
}

export function drawChips(tile, image, marks) {
  const all = shots(image);
  $$("[data-shot]", tile).forEach((frame, at) => {
    const chip = $(".class-chip", frame) ?? frame.appendChild(el("span", { class: "class-chip", "aria-hidden": true }));
    drawChip(chip, all[at], marks);
    const { label, given } = shownOn(all[at], marks);
    chip.classList.toggle("as-its-group", !given && label === current(image.suggested));
    tint(frame, label).classList.toggle("given", given);
  });
}
