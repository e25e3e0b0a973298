// Whether it is time to stop: the curves, the scores, and the audit's estimate.

import { newestOnly } from "../api.js";
import { onCutDragged, showCut } from "../charts/cut.js";
import { drawLine } from "../charts/line.js";
import { drawWeights } from "../charts/weights.js";
import { $, showText } from "../dom.js";
import { showAdvice } from "../search/advice.js";
import { drawAudit } from "../search/audit-panel.js";
import { whenOpen } from "../search/frame.js";
import { getProgress } from "../search/progress.js";
import { onSearch, refreshSearch, search } from "../search/search.js";
import { onCollectionChange } from "../status.js";
import { count, matches, number, percent } from "../words.js";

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

const show = newestOnly(
  () => getProgress({ withAudit: true }),
  (progress) => {
    drawAudit(progress.audit);
    drawFound(progress);
    drawChange(progress.rounds);
    showCut();
    showAdvice();
    showText($("#notice"), search.notice);
    drawWeights(progress.weights);
    $(".panels").hidden = false;
  },
);

onCutDragged(show);
onCollectionChange(() => search && refreshSearch().then(show));
onSearch("settings", show);
onSearch("elsewhere", show);
whenOpen(show);
