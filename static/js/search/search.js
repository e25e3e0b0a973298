// The search that this page shows, kept in step with other tabs and devices.

import { get, patch, post } from "../api.js";
import { toast } from "../notices.js";
import { count } from "../words.js";

export const searchId = document.body.dataset.search;
export const searchPath = `/sessions/${searchId}`;
export let search = null;

const events = new EventTarget();
const otherTabs = new BroadcastChannel(`morelike:${searchId}`);

/**
 * "data": `search` has new contents.  "settings": they were changed here.
 * "elsewhere": another tab or device changed something.  "gone": it was deleted.
 * "round": labels given here made a round, whose id the listener is given.
 */
export const onSearch = (name, listener) => events.addEventListener(name, ({ detail }) => listener(detail ?? undefined));
const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

export const madeRound = (id) => id && emit("round", id);

/** Takes the server's answer to a change made here. */
export function accept(changed) {
  search = changed;
  emit("data");
  tellOtherTabs();
}

export const tellOtherTabs = () => otherTabs.postMessage(null);

export async function refreshSearch() {
  try {
    search = await get(searchPath);
  } catch (error) {
    if (error.status === 404) emit("gone");
    throw error;
  }
  emit("data");
}

export async function changeSettings(changes) {
  accept(await patch(searchPath, changes));
  emit("settings");
}

export async function undoRound() {
  try {
    const { session, undone } = await post(`${searchPath}/undo`, { round: search.round });
    accept(session);
    toast(`Took back ${count(undone.length, "mark")}.`);
    return undone;
  } catch (error) {
    if (error.status === 409) catchUp();
    throw error;
  }
}

export async function catchUp() {
  const before = JSON.stringify(search);
  await refreshSearch();
  if (JSON.stringify(search) !== before) emit("elsewhere");
}

otherTabs.addEventListener("message", () => search && catchUp());
document.addEventListener("visibilitychange", () => search && !document.hidden && catchUp());
