// The line that a person draws between the matches and the rest.

import { newKey, post } from "../api.js";
import { toast } from "../notices.js";
import { matches, number } from "../words.js";
import { flush } from "./outbox.js";
import { accept, changeSettings, onSearch, search, searchPath } from "./search.js";

const RELEASED = "Your cut is no longer held, since another round has changed the scores.";

/** If only the reply was lost, the change is saved, and asking again finds that out. */
const withRetry = (send) => send().catch((error) => (error.refused ? Promise.reject(error) : send()));

/** Also takes off a line that was drawn. */
export const savePreference = (prefer) => withRetry(() => changeSettings({ prefer }));

/** `where` is {cut: a score} or {after: an image's id}. */
export async function saveLine(where) {
  await flush();
  const body = { ...where, key: newKey() };
  accept(await withRetry(() => post(`${searchPath}/line`, body)));
}

/** What has become of the line, given the server's count of matches. Null if none was drawn. */
export function lineWords({ matches: now, sampled }) {
  const { line } = search;
  if (!line) return null;
  if (line.held) return "Your cut is held until you move it or submit another batch.";
  return `${RELEASED} It gave ${matches(line.images)} when you drew it, and now gives ${sampled ? "about " : ""}${number(now)}.`;
}

// The lasting note may be out of view, below a batch.
let wasHeld = false;
onSearch("data", () => {
  if (wasHeld && search.line?.held === false) toast(RELEASED);
  wasHeld = search.line?.held;
});
