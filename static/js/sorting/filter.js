// Which class a list shows. It lives in the URL: ?class=NAME, or ?show=none, skip or all.

import { go, parameter } from "../address.js";
import { $, $$, el } from "../dom.js";
import { classIn, classLabel } from "../search/class-labels.js";
import { NONE, SKIP, classes, current, nameOf } from "./classes.js";

export const ALL = "all";
const SHOWN = { [NONE]: "none", [SKIP]: "skip", [ALL]: "all" };
const menu = $("#which-class");

/** A label, ALL, or null if the address names nothing that is there. */
export function chosen() {
  if (parameter("class")) return current(classLabel(parameter("class")));
  return Object.keys(SHOWN).find((label) => SHOWN[label] === parameter("show")) ?? null;
}

/** The changes to an address that choose it. */
export const choosing = (label) => ({ class: classIn(label), show: SHOWN[label], taken_for: null, page: null });

/** `others` are the labels to offer after the classes. */
export function drawFilter(others) {
  const options = [ALL, ...classes, ...others].map((label) => el("option", { value: label }, nameOf(label) ?? "All classes"));
  menu.replaceChildren(...options);
  menu.value = chosen() ?? ALL;
  for (const button of $$("#palette button")) button.ariaCurrent = button.value === menu.value;
}

export function showClass(label) {
  go(choosing(label));
  scrollTo(0, 0);
}

menu.addEventListener("change", () => showClass(menu.value));
