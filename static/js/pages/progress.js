// Whether it is time to stop: the curves, the scores, and the audit's estimate.

import { get, newestOnly, post, searchUrl } from "../api.js";
import { showCut } from "../charts/cut.js";
import { drawLine } from "../charts/line.js";
import { drawWeights } from "../charts/weights.js";
import { $, showText } from "../dom.js";
import { whenOpen } from "../search/frame.js";
import { onSearch, searchId, searchPath } from "../search/search.js";
import { count, matches, number, percent } from "../words.js";

const auditForm = $("#start-audit");

function drawFound(rounds) {
  const last = rounds.at(-1) ?? { labels: 0, relevant: 0 };
  const summary = `${matches(last.relevant)} from ${count(last.labels, "mark")}.`;
  $("#found-words").textContent = `${summary} The curve flattens as new matches get harder to find.`;
  const points = [[0, 0], ...rounds.map(({ labels, relevant }) => [labels, relevant])];
  const top = Math.max(10, Math.ceil(Math.max(...points.map(([, y]) => y)) / 10) * 10);
  drawLine($("#found"), points, { top, xName: "marks", formatY: number, summary });
}

function drawChange(rounds, settled) {
  const points = rounds.filter(({ change }) => change != null).map(({ labels, change }) => [labels, change]);
  const summary = points.length
    ? `${percent(points.at(-1)[1])} of them were new after the last round.`
    : "This shows after a round or two.";
  const advice = settled ? "They have settled: it is time to collect." : "Near zero, more teaching adds little.";
  $("#change-words").textContent = `${summary} ${advice}`;
  drawLine($("#change"), points, { top: 1, xName: "marks", formatY: percent, summary });
}

function headline({ remaining: { low, best, high }, conclusive }) {
  if (!conclusive) return "Too few seen to tell";
  if (Math.round(low) === Math.round(high)) return Math.round(high) ? number(high) : "None";
  return `About ${number(best)}, likely ${number(low)} to ${number(high)}`;
}

function drawAudit({ items }, estimate) {
  showText($("#estimate"), estimate && headline(estimate));
  $("#estimate-words").textContent =
    estimate?.message ??
    "The batches so far were chosen to teach, so they cannot tell. " +
      "An audit draws a few pictures by chance, and estimates the matches you have not marked.";
  auditForm.hidden = items.length > 0;
  $("button", auditForm).textContent = estimate ? "Audit more" : "Start an audit";
  showText($("#resume-audit"), items.length && `Finish the audit: ${number(items.length)} to go`);
}

const show = newestOnly(
  async () => {
    const [progress, audit] = await Promise.all([get(`${searchPath}/progress`), get(`${searchPath}/audit`)]);
    return [progress, audit, audit.audited ? await get(`${searchPath}/estimate`) : null];
  },
  ([progress, audit, estimate]) => {
    drawAudit(audit, estimate);
    drawFound(progress.rounds);
    drawChange(progress.rounds, progress.suggest_collecting);
    showCut(progress);
    drawWeights(progress.weights);
    $(".panels").hidden = false;
  },
);

auditForm.addEventListener("submit", async (event) => {
  event.preventDefault();
  await post(`${searchPath}/audit`, { size: auditForm.elements.size.valueAsNumber });
  location.assign(searchUrl(searchId, "audit"));
});
onSearch("settings", show);
onSearch("elsewhere", show);
whenOpen(show);
