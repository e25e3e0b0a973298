// How much colour, texture and the model each count.

import { $, el } from "../dom.js";

const FAMILIES = { colour: "Colour", texture: "Texture", model: "Subject" };
const EXPLAINED = { model: "What the pretrained model sees in the picture" };

export function drawWeights(weights) {
  let sum = 0;
  const rows = Object.entries(FAMILIES)
    .filter(([family]) => weights[family] != null)
    .map(([family, name]) => {
      const bar = el("span", { class: "bar" });
      bar.style.setProperty("--share", weights[family]);
      // Rounding the running sum makes the shares add up to 100.
      const before = Math.round(sum);
      sum += 100 * weights[family];
      const share = el("span", {}, `${Math.round(sum) - before}%`);
      return el("p", { title: EXPLAINED[family] }, el("span", {}, name), bar, share);
    });
  $("#weights").replaceChildren(...rows);
}
