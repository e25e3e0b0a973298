// Whether it is time to stop sorting: the advice, the audit's estimate, and the size of each class.

import { newestOnly } from "../../api.js";
import { $, el, showText } from "../../dom.js";
import { drawAudit } from "../../search/audit-panel.js";
import { roughly } from "../../search/chances.js";
import { getProgress } from "../../search/progress.js";
import { onSearch, refreshSearch, search } from "../../search/search.js";
import { GUESS_LEAVES_OUT, canGuess, showAdvice } from "../../sorting/advice.js";
import { NONE, classes, nameOf, tint } from "../../sorting/classes.js";
import { about, counts, recount } from "../../sorting/counts.js";
import { whenOpen } from "../../sorting/frame.js";
import { onCollectionChange } from "../../status.js";
import { number } from "../../words.js";

function drawSizes() {
  const labels = [...classes, NONE].filter((label) => counts.has(label));
  const largest = Math.max(1, ...labels.map((label) => counts.get(label).total));
  const row = (label) => {
    const { labelled, total } = counts.get(label);
    const bar = tint(el("span", { class: "size-bar" }), label);
    bar.style.setProperty("--total", total / largest);
    bar.style.setProperty("--labelled", Math.min(1, labelled / (total || 1)));
    return el("tr", {}, el("th", { scope: "row" }, nameOf(label)), el("td", {}, number(labelled)), el("td", {}, about(total)), el("td", { "aria-hidden": true }, bar));
  };
  $("#sizes tbody").replaceChildren(...labels.map(row));
}

const show = newestOnly(
  () => Promise.all([getProgress({ withAudit: true }), recount()]),
  ([progress]) => {
    showAdvice(progress);
    showText($("#notice"), search.notice);
    drawAudit(progress.audit);
    drawSizes();
    const guess = `Estimated wrong: ${roughly(progress.expected_wrong)}. ${GUESS_LEAVES_OUT} One may hide in a class that seems too large.`;
    showText($("#sizes-words"), canGuess(progress) && guess);
    $(".panels").hidden = false;
  },
);

onCollectionChange(() => search && refreshSearch().then(show));
onSearch("settings", show);
onSearch("elsewhere", show);
whenOpen(show);
