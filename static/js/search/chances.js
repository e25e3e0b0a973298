// Chances, and what follows from them, in words. They are estimates until an audit backs them.

import { el } from "../dom.js";
import { number, percent, range, unbroken } from "../words.js";
import { progress } from "./progress.js";
import { search } from "./search.js";

export const PREFERENCES = { few_wrong: "few wrong", balanced: "balanced", few_missed: "few missed" };

export const isBalanced = () => !search.cut_moved && search.prefer === "balanced";

/** Only a mark is certain. */
export const figure = (chance) => (chance >= 0.995 ? ">99%" : chance < 0.005 ? "<1%" : percent(chance));

/** A result's chance, for its tile and in full. Null if it was listed as a marked match. */
export function chanceOf({ chance, label }) {
  if (chance == null || label === "relevant") return null;
  const short = figure(chance);
  return { short, full: `${short} ${progress?.backed ? "" : "estimated "}chance of a match` };
}

export const aboutChances = () => `% = ${progress.backed ? "" : "estimated "}chance of a match`;

export const roughly = (n) => (n < 0.005 ? "none" : n < 0.5 ? "under 1" : `about ${number(n)}`);

export const expected = (what, backed) => `${backed ? "Expected" : "Estimated"} ${what}`;

export const wrongAndMissed = (wrong, missed) => `${unbroken(`${wrong} wrong`)}, ${unbroken(`${missed} missed`)}`;

/** An audit's ranges can be far wider than the figures suggest, so they are given, and no verdict. */
export const auditWords = (estimate) =>
  estimate ? `An audit says ${wrongAndMissed(range(estimate.wrong), range(estimate.missed))}.` : "No audit has checked this yet.";

/** Fills a <dl> with [name, value] pairs. */
export function showFigures(list, figures) {
  const pair = ([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value));
  list.replaceChildren(...figures.map(pair));
}
