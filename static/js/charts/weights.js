// How much colour, texture and the model each count.

import { $, el } from "../dom.js";
import { percent } from "../words.js";

const FAMILIES = { colour: "Colour", texture: "Texture", model: "Subject" };
const EXPLAINED = { model: "What the pretrained model sees in the picture" };

export function drawWeights(weights) {
  const rows = Object.entries(FAMILIES)
    .filter(([family]) => weights[family] != null)
    .map(([family, name]) => {
      const bar = el("span", { class: "bar" });
      bar.style.setProperty("--share", weights[family]);
      const share = el("span", {}, percent(weights[family]));
      return el("p", { title: EXPLAINED[family] }, el("span", {}, name), bar, share);
    });
  $("#weights").replaceChildren(...rows);
}
