// What audits say of the export, and the form that plans and starts one.

import { get, newestOnly, post, remove, searchUrl } from "../api.js";
import { $, showText } from "../dom.js";
import { withKey } from "../once.js";
import { count, number, range } from "../words.js";
import { whyLimitIsEmpty } from "./limit.js";
import { fetchAudit } from "./progress.js";
import { search, searchId, searchPath, sorts } from "./search.js";

const TYPING_MS = 250;

const form = $("#start-audit");
const { size, width } = form.elements;
/** The field that was typed in last. The other follows it. */
let given = size;
let typing;
let cancelled = 0;

/** Rounded outwards, so that 99.6% never reads as certain. */
function percentRange({ low, high }) {
  const [least, most] = [Math.floor(low * 100 + 1e-9), Math.ceil(high * 100 - 1e-9)];
  return least === most ? `${most}%` : `${least} to ${most}%`;
}

function aboutAudits() {
  if (whyLimitIsEmpty()) return "No pictures lie within the limit, so there are none to check.";
  if (!search.pools.unlabelled) return "No picture is left unmarked, so there are none to check.";
  return (
    "The batches so far were chosen to teach, so they cannot tell. An audit draws pictures by chance, " +
    `and estimates ${sorts ? "how many are in their right class" : "how many matches the export lacks and how many wrong pictures it holds"}.`
  );
}

function drawEstimate(estimate) {
  $("#estimate").hidden = !estimate;
  $("#estimate-words").textContent = estimate?.message ?? aboutAudits();
  if (!estimate) return;
  $("#wrong").textContent = estimate.wrong.high ? range(estimate.wrong) : "None";
  if (sorts) return void ($("#accuracy").textContent = percentRange(estimate.accuracy));
  $("#missed").textContent = estimate.missed.high ? range(estimate.missed) : "None";
  $("#recall").textContent = `It holds ${percentRange(estimate.recall)} of all matches.`;
  $("#precision").textContent = `${percentRange(estimate.precision)} of its ${number(estimate.matches)} are right.`;
}

const widthOf = (plan) => Math.max(plan.missed_width ?? 0, plan.wrong_width);

function planWords(plan) {
  const reached = widthOf(plan);
  if (given === size) return "";
  if (reached > width.valueAsNumber) return `${count(plan.size, "more picture")} would still leave a range of ${count(reached, "picture")}.`;
  if (!plan.size) return "The ranges are that narrow already.";
  return plan.size > Number(size.max) ? `That takes about ${number(plan.size)} pictures, over several audits.` : "";
}

const showPlan = newestOnly(
  async () => (!form.hidden && given.value && given.validity.valid ? get(`${searchPath}/audit/plan`, { [given.name]: given.valueAsNumber }) : null),
  (plan) => {
    showText($("#plan-words"), plan && planWords(plan));
    if (given === size) width.value = plan ? widthOf(plan) : "";
    else if (plan?.size) size.value = Math.min(plan.size, Number(size.max));
  },
);

export function drawAudit({ waiting, estimate }) {
  drawEstimate(estimate);
  form.hidden = waiting > 0 || !search.pools.unlabelled;
  $("button", form).textContent = estimate ? "Extend the audit" : "Start an audit";
  $("#open-audit").hidden = !waiting;
  $("#resume-audit").textContent = `Finish the audit: ${number(waiting)} to go`;
  showPlan();
}

form.addEventListener("input", ({ target }) => {
  given = target;
  clearTimeout(typing);
  typing = setTimeout(showPlan, TYPING_MS);
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  clearTimeout(typing);
  // Enter may come before the size has followed the width.
  if (given === width) await showPlan();
  const purpose = `audit ${cancelled} after round ${search.round_id}`;
  await post(`${searchPath}/audit`, withKey(purpose, { size: size.valueAsNumber }));
  location.assign(searchUrl(searchId, "audit"));
});

$("#cancel-audit").addEventListener("click", async () => {
  await remove(`${searchPath}/audit`);
  cancelled++;
  drawAudit(await fetchAudit());
  size.focus();
});
