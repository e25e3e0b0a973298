// The histogram of scores, with the boundary and a cut that can be dragged.

import { $, el, svg } from "../dom.js";
import { changeSettings, search } from "../search/search.js";
import { count, matches } from "../words.js";

const KEY_STEPS = 100;

const box = $("#cut");
const slider = $("input", box);
const reset = $("button", box);
let edges, counts;

const place = (score) => (score - edges[0]) / (edges.at(-1) - edges[0] || 1);
const clamp = (share) => Math.min(Math.max(share, 0), 1);

function drawCut(score) {
  box.style.setProperty("--cut", clamp(place(score)));
}

function drawBars() {
  // On a linear scale the few likely matches would vanish beside the many others.
  const tallest = Math.sqrt(Math.max(1, ...counts));
  const bars = () =>
    counts.map((n, index) => {
      const height = n && Math.max(1.5, (100 * Math.sqrt(n)) / tallest);
      return svg("rect", { x: index + 0.08, y: 100 - height, width: 0.84, height });
    });
  const layer = (kind) =>
    svg("svg", { class: kind, viewBox: `0 0 ${counts.length} 100`, preserveAspectRatio: "none" }, ...bars());
  const boundary = el("span", { class: "boundary" }, el("span", {}, "boundary"));
  box.style.setProperty("--boundary", clamp(place(0)));
  const chart = $(".cut-chart", box);
  chart.replaceChildren(layer("below"), layer("above"), boundary, el("span", { class: "cut-line" }));
  chart.setAttribute("role", "img");
  chart.setAttribute("aria-label", "How many pictures have each score, on a square-root scale");
}

export function showCut({ histogram, cut, above_cut, sampled, trained }) {
  const drawable = trained && histogram.counts.length > 0;
  slider.disabled = !drawable;
  reset.disabled = !cut;
  if (!drawable) {
    $(".cut-chart", box).replaceChildren();
    $(".cut-words", box).textContent = "There are no scores yet.";
    return;
  }
  ({ edges, counts } = histogram);
  const [min, max] = [edges[0], edges.at(-1)];
  Object.assign(slider, { min, max, step: (max - min) / KEY_STEPS || "any" }).value = cut;
  drawBars();
  drawCut(cut);
  const words = `${sampled ? "About " : ""}${count(above_cut, "unmarked picture is", "unmarked pictures are")} above the cut`;
  slider.setAttribute("aria-valuetext", words);
  $(".cut-words", box).textContent = `${words}, beside your ${matches(search.pools.relevant)}.`;
}

slider.addEventListener("input", () => drawCut(slider.valueAsNumber));
slider.addEventListener("change", () => changeSettings({ cut: slider.valueAsNumber }));
reset.addEventListener("click", () => changeSettings({ cut: 0 }));
