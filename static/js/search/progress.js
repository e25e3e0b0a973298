// The newest that the server has said of how the search is going.

import { get } from "../api.js";
import { searchPath } from "./search.js";

export let progress = null;
let [asked, answered] = [0, 0];

/** How many audit pictures wait, and what the answered ones say of the matches, or null. */
export async function fetchAudit() {
  const { items, audited } = await get(`${searchPath}/audit`);
  return { waiting: items.length, estimate: audited ? await get(`${searchPath}/estimate`) : null };
}

/** Answers can overtake one another, so this may give a newer one than its own. */
export async function getProgress({ withAudit = false } = {}) {
  const turn = ++asked;
  const [answer, audit] = await Promise.all([get(`${searchPath}/progress`), withAudit ? fetchAudit() : null]);
  if (turn > answered) [answered, progress] = [turn, { ...answer, audit }];
  return progress;
}
