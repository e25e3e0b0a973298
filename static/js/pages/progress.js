// Whether it is time to stop: the curves, the scores, and the audit's estimate.

import { get, newestOnly, post, searchUrl } from "../api.js";
import { onCutDragged, showCut } from "../charts/cut.js";
import { drawLine } from "../charts/line.js";
import { drawWeights } from "../charts/weights.js";
import { $, showText } from "../dom.js";
import { withKey } from "../once.js";
import { showAdvice } from "../search/advice.js";
import { whenOpen } from "../search/frame.js";
import { whyLimitIsEmpty } from "../search/limit.js";
import { getProgress } from "../search/progress.js";
import { onSearch, refreshSearch, search, searchId, searchPath } from "../search/search.js";
import { onCollectionChange } from "../status.js";
import { count, matches, number, percent } from "../words.js";

const auditForm = $("#start-audit");

function drawFound({ rounds, marked }) {
  const last = rounds.at(-1) ?? { labels: 0, relevant: 0 };
  const summary = `${matches(last.relevant)} from ${count(last.labels, "mark")}.`;
  const remark =
    marked === last.relevant
      ? "The curve flattens as new matches get harder to find."
      : `Exports hold ${number(marked)} of them: the rest are ${search.limit ? "outside the limit, or " : ""}missing.`;
  $("#found-words").textContent = `${summary} ${remark}`;
  const points = [[0, 0], ...rounds.map(({ labels, relevant }) => [labels, relevant])];
  const top = Math.max(10, Math.ceil(Math.max(...points.map(([, y]) => y)) / 10) * 10);
  drawLine($("#found"), points, { top, xName: "marks", formatY: number, summary });
}

function drawChange(rounds) {
  const points = rounds.filter(({ change }) => change != null).map(({ labels, change }) => [labels, change]);
  const summary = points.length
    ? `${percent(points.at(-1)[1])} of them were new after the last round.`
    : "This shows after a round or two.";
  $("#change-words").textContent = `${summary} A steady top does not prove that the rest is right.`;
  drawLine($("#change"), points, { top: 1, xName: "marks", formatY: percent, summary });
}

function headline({ remaining: { low, best, high }, conclusive }) {
  if (!conclusive) return "Too few seen to tell";
  if (Math.round(low) === Math.round(high)) return Math.round(high) ? number(high) : "None";
  return `About ${number(best)}, likely ${number(low)} to ${number(high)}`;
}

function aboutAudits() {
  if (whyLimitIsEmpty()) return "No pictures lie within the limit, so there are none to check.";
  if (!search.pools.unlabelled) return "No picture is left unmarked, so there are none to check.";
  return (
    "The batches so far were chosen to teach, so they cannot tell. " +
    "An audit draws a few pictures by chance, and estimates the matches you have not marked."
  );
}

function drawAudit({ items }, estimate) {
  showText($("#estimate"), estimate && headline(estimate));
  $("#estimate-words").textContent = estimate?.message ?? aboutAudits();
  auditForm.hidden = items.length > 0 || !search.pools.unlabelled;
  $("button", auditForm).textContent = estimate ? "Audit more" : "Start an audit";
  showText($("#resume-audit"), items.length && `Finish the audit: ${number(items.length)} to go`);
}

const show = newestOnly(
  async () => {
    const [progress, audit] = await Promise.all([getProgress(), get(`${searchPath}/audit`)]);
    return [progress, audit, audit.audited ? await get(`${searchPath}/estimate`) : null];
  },
  ([progress, audit, estimate]) => {
    drawAudit(audit, estimate);
    drawFound(progress);
    drawChange(progress.rounds);
    showCut();
    showAdvice();
    showText($("#notice"), search.notice);
    drawWeights(progress.weights);
    $(".panels").hidden = false;
  },
);

auditForm.addEventListener("submit", async (event) => {
  event.preventDefault();
  const size = auditForm.elements.size.valueAsNumber;
  await post(`${searchPath}/audit`, withKey(`audit after round ${search.round_id}`, { size }));
  location.assign(searchUrl(searchId, "audit"));
});
onCutDragged(show);
onCollectionChange(() => search && refreshSearch().then(show));
onSearch("settings", show);
onSearch("elsewhere", show);
whenOpen(show);
