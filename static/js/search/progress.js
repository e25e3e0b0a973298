// The newest that the server has said of how the search is going.

import { get } from "../api.js";
import { searchPath } from "./search.js";

export let progress = null;
let [asked, answered] = [0, 0];

/** Answers can overtake one another, so this may give a newer one than its own. */
export async function getProgress() {
  const turn = ++asked;
  const answer = await get(`${searchPath}/progress`);
  if (turn > answered) [answered, progress] = [turn, answer];
  return progress;
}
