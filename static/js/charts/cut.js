// The histogram of scores, with the boundary and a cut that can be dragged.

import { $, el, showText, svg } from "../dom.js";
import { toast } from "../notices.js";
import { whyLimitIsEmpty } from "../search/limit.js";
import { lineWords, saveLine } from "../search/line.js";
import { changeSettings, search } from "../search/search.js";
import { matches, number } from "../words.js";

const KEY_STEPS = 100;

const box = $("#cut");
const slider = $("input", box);
const reset = $("button", box);
let edges, counts, savedCut, afterDrag;
let moving = Promise.resolve();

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

function countWords({ above_cut, marked, matches: all, sampled }) {
  const about = sampled ? "About " : "";
  return `${about}${matches(all)}: ${number(marked)} marked, and ${above_cut ? number(above_cut) : "no"} more above the cut.`;
}

export function showCut(progress) {
  const { histogram, cut, trained } = progress;
  const drawable = histogram.counts.length > 0;
  slider.disabled = !drawable;
  reset.disabled = !cut && !search.line;
  showText($(".line-words", box), lineWords(progress));
  for (const part of [slider, $(".cut-chart", box), $(".axis", box)]) part.hidden = !drawable;
  if (!drawable) {
    const cause = trained ? "There are no results to cut" : "There are no scores yet";
    $(".cut-words", box).textContent = `${whyLimitIsEmpty()?.[0] ?? cause}.`;
    return;
  }
  ({ edges, counts } = histogram);
  const [min, max] = [edges[0], edges.at(-1)];
  Object.assign(slider, { min, max, step: (max - min) / KEY_STEPS || "any" }).value = savedCut = cut;
  drawBars();
  drawCut(cut);
  slider.setAttribute("aria-valuetext", countWords(progress));
  $(".cut-words", box).textContent = countWords(progress);
}

async function save(where) {
  try {
    await saveLine(where);
    savedCut = search.cut;
    return true;
  } catch (error) {
    drawCut((slider.value = savedCut));
    toast(`The cut was not moved. ${error.message}`);
    return false;
  }
}

/** Resolves to whether it was saved. Moves go one at a time, so that the last one stands. */
export const moveCut = (where) => (moving = moving.then(() => save(where)));

export const onCutDragged = (listener) => (afterDrag = listener);

slider.addEventListener("input", () => drawCut(slider.valueAsNumber));
slider.addEventListener("change", async () => {
  const move = moveCut({ cut: slider.valueAsNumber });
  // Drawing an earlier move would pull the slider back from under a held key.
  if ((await move) && move === moving) await afterDrag();
});
reset.addEventListener("click", () => changeSettings({ cut: 0 }));
