// A bar for each year, month or day. Opening a year or a month shows its own.

import { parameter } from "../address.js";
import { $, $$, el } from "../dom.js";
import { onKeys } from "../keys.js";
import { count, number } from "../words.js";
import { opener, periodName } from "./opened.js";

const LONGEST_GAP = 4;
const timeline = $("#timeline");
const bars = $("ol", timeline);

/** The year or month whose bars are on show; empty for the whole collection's. */
export const within = () => (/^\d{4}(-\d\d)?/.exec(parameter("period")) ?? [""])[0];

/** Periods of one kind that follow one another differ by one in this. */
function ordinal(period) {
  const [year, month, day] = period.split("-").map(Number);
  return day ? Date.UTC(year, month - 1, day) / 864e5 : month ? 12 * year + month : year;
}

function tick(period, previous) {
  const [year, month, day] = period.split("-").map(Number);
  if (!month) return period;
  const isFirst = previous?.slice(0, -3) !== period.slice(0, -3);
  const style = day ? { day: "numeric", month: isFirst ? "short" : undefined } : { month: "short", year: isFirst ? "numeric" : undefined };
  return new Date(year, month - 1, day ?? 1).toLocaleDateString(undefined, style);
}

function bar({ period, images }, previous, most) {
  const words = `${periodName(period)}: ${count(images, "picture")}`;
  const current = period === parameter("period") || null;
  const link = opener({ period }, { "aria-label": words, "aria-current": current, "data-period": period, tabindex: -1 },
    el("span", { class: "column" }), el("span", { class: "tick" }, tick(period, previous)));
  link.style.setProperty("--share", images / most);
  const empty = previous ? ordinal(period) - ordinal(previous) - 1 : 0;
  const gaps = empty > LONGEST_GAP ? ["gap long"] : Array(empty).fill("gap");
  return [...gaps.map((kind) => el("li", { class: kind, "aria-hidden": true })), el("li", {}, link)];
}

function crumbs() {
  const [year, month] = [within().slice(0, 4), within().length > 4 && within()];
  const steps = [["", "Every date"], year && [year, year], month && [month, periodName(month).replace(year, "").trim()]].filter(Boolean);
  if (!within()) return [el("strong", {}, "Timeline")];
  return steps.map(([period, name]) => (period === parameter("period") ? el("strong", {}, name) : opener({ period }, {}, name)));
}

export function showTimeline({ timeline: periods, undated }) {
  const hadFocus = timeline.contains(document.activeElement);
  const most = Math.max(...periods.map(({ images }) => images));
  timeline.hidden = !periods.length && !within();
  bars.replaceChildren(...periods.flatMap((each, at) => bar(each, periods[at - 1]?.period, most)));
  $("#timeline-crumbs").replaceChildren(...crumbs());
  $("#timeline-pointed").textContent = "";
  $("#undated").replaceWith(opener({ period: "undated" }, { id: "undated", hidden: undated ? null : "" }, `${number(undated)} without a date`));
  // The bars are one stop for Tab.
  const stop = $("[aria-current]", bars) ?? $("a", bars);
  if (stop) stop.tabIndex = 0;
  if (hadFocus) stop?.focus({ preventScroll: true });
}

function step(by) {
  const links = $$("a", bars);
  const next = links[links.indexOf(document.activeElement) + by];
  if (!next) return;
  for (const link of links) link.tabIndex = link === next ? 0 : -1;
  next.focus();
}

onKeys(bars, { ArrowLeft: () => step(-1), ArrowRight: () => step(1) });
for (const name of ["pointerover", "focusin"]) {
  bars.addEventListener(name, ({ target }) => ($("#timeline-pointed").textContent = target.closest("a")?.ariaLabel ?? ""));
}
bars.addEventListener("pointerleave", () => ($("#timeline-pointed").textContent = ""));
