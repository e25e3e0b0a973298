// Where to cut: a preference or a line dragged along the scores, and what to expect of it.

import { $, $$, el, showText, svg } from "../dom.js";
import { toast } from "../notices.js";
import { PREFERENCES, auditWords, expected, roughly, showFigures } from "../search/chances.js";
import { whyLimitIsEmpty } from "../search/limit.js";
import { lineWords, saveLine, savePreference } from "../search/line.js";
import { progress } from "../search/progress.js";
import { catchUp, search } from "../search/search.js";
import { matches, number } from "../words.js";

const KEY_STEPS = 100;

const box = $("#cut");
const slider = $("[type=range]", box);
const choices = $("fieldset", box);
const reset = $("button", box);
let edges, afterDrag;
/** Where the slider stands for the cut that is saved. */
let resting = slider.valueAsNumber;
let moving = Promise.resolve();
let unsaved = 0;

const place = (score) => Math.min(Math.max((score - edges[0]) / (edges.at(-1) - edges[0] || 1), 0), 1);

function drawBars({ histogram: { counts }, preferred }) {
  // On a linear scale the few likely matches would vanish beside the many others.
  const tallest = Math.sqrt(Math.max(1, ...counts));
  const bars = () =>
    counts.map((n, index) => {
      const height = n && Math.max(1.5, (100 * Math.sqrt(n)) / tallest);
      return svg("rect", { x: index + 0.08, y: 100 - height, width: 0.84, height });
    });
  const layer = (kind) =>
    svg("svg", { class: kind, viewBox: `0 0 ${counts.length} 100`, preserveAspectRatio: "none" }, ...bars());
  const marker = el("span", { class: "preferred" }, el("span", {}, PREFERENCES[search.prefer]));
  box.style.setProperty("--preferred", place(preferred[search.prefer].cut));
  const chart = $(".cut-chart", box);
  chart.replaceChildren(layer("below"), layer("above"), marker, el("span", { class: "cut-line" }));
  chart.setAttribute("role", "img");
  chart.setAttribute("aria-label", "How many pictures have each score, on a square-root scale");
}

/** What a cut that is not saved yet should give: in proportion between the server's two nearest. */
function foresee(cut) {
  const known = [...progress.cuts, ...Object.values(progress.preferred)].sort((a, b) => a.cut - b.cut);
  const low = known.findLast((each) => each.cut <= cut) ?? known[0];
  const high = known.find((each) => each.cut >= cut) ?? low;
  const share = high.cut > low.cut ? (cut - low.cut) / (high.cut - low.cut) : 0;
  const between = (name) => [name, low[name] + share * (high[name] - low[name])];
  return { cut, foreseen: true, sampled: true, ...Object.fromEntries(["matches", "expected_wrong", "expected_missed"].map(between)) };
}

function countWords(all, marked, sampled) {
  const more = Math.max(Math.round(all) - marked, 0);
  if (!marked && !more) return "No picture is marked as a match, and none is above the cut.";
  const about = sampled && more ? "About " : "";
  return `${about}${matches(marked + more)}: ${number(marked)} marked, and ${more ? number(more) : "no"} more above the cut.`;
}

function drawCut({ cut, foreseen = false, matches: all, sampled, expected_wrong: wrong, expected_missed: missed }) {
  const { marked } = progress;
  // An audit speaks only of the cut that is saved.
  const backed = progress.backed && !foreseen;
  box.classList.toggle("foreseen", foreseen);
  const words = countWords(all, marked, sampled);
  const figures = [[expected("wrong", backed), roughly(wrong)], [expected("missed", backed), roughly(missed)]];
  box.style.setProperty("--cut", place(cut));
  $(".cut-words", box).textContent = words;
  showFigures($(".figures", box), figures);
  slider.setAttribute("aria-valuetext", [words, ...figures.map((figure) => `${figure.join(": ")}.`)].join(" "));
}

/** Draws the cut that is saved, but never from under a hand that is moving it. */
export function showCut() {
  if (unsaved || slider.valueAsNumber !== resting) return;
  const { histogram, cut, trained, audit } = progress;
  const drawable = histogram.counts.length > 0;
  for (const choice of $$("input", choices)) choice.checked = !search.cut_moved && choice.value === search.prefer;
  reset.hidden = !search.cut_moved;
  reset.textContent = `Put the cut back to ${PREFERENCES[search.prefer]}`;
  showText($(".line-words", box), lineWords(progress));
  showText($(".audit-words", box), drawable && auditWords(audit.estimate));
  $(".audit-words", box).classList.toggle("answered", Boolean(audit.estimate));
  for (const part of [choices, slider, ...$$(".cut-chart, .axis, .figures", box)]) part.hidden = !drawable;
  if (!drawable) {
    const cause = trained ? "There are no results to cut" : "There are no scores yet";
    $(".cut-words", box).textContent = `${whyLimitIsEmpty()?.[0] ?? cause}.`;
    return;
  }
  ({ edges } = histogram);
  const [min, max] = [edges[0], edges.at(-1)];
  Object.assign(slider, { min, max, step: (max - min) / KEY_STEPS || "any" }).value = cut;
  resting = slider.valueAsNumber;
  drawBars(progress);
  drawCut(progress);
}

/** Resolves to whether it was saved. Changes go one at a time, so that the last one stands. */
function inTurn(save) {
  unsaved++;
  return (moving = moving.then(async () => {
    const error = await save().then(() => null, (error) => error);
    unsaved--;
    if (!error) return true;
    toast(`The cut was not moved. ${error.message}`);
    if (!unsaved) slider.value = resting;
    showCut();
    // It may have been saved all the same.
    catchUp().catch(() => {});
    return false;
  }));
}

export const moveCut = (where) => inTurn(() => saveLine(where));

export const onCutDragged = (listener) => (afterDrag = listener);

function prefer(preference) {
  if (!slider.hidden) drawCut(foresee(progress.preferred[preference].cut));
  return inTurn(() => savePreference(preference));
}

slider.addEventListener("input", () => {
  drawCut(foresee(slider.valueAsNumber));
  showCut();
});
slider.addEventListener("change", async () => {
  const cut = slider.valueAsNumber;
  const move = inTurn(() => saveLine({ cut }).then(() => (resting = cut)));
  if ((await move) && move === moving) await afterDrag();
});
choices.addEventListener("change", ({ target }) => prefer(target.value));
reset.addEventListener("click", () => {
  // The button is about to go.
  $(`[value=${search.prefer}]`, choices).focus();
  prefer(search.prefer);
});
