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
 */
export const onSearch = (name, listener) => events.addEventListener(name, () => listener());
const emit = (name) => events.dispatchEvent(new Event(name));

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

async function catchUp() {
  const before = JSON.stringify(search);
  await refreshSearch();
  if (JSON.stringify(search) !== before) emit("elsewhere");
}

otherTabs.addEventListener("message", () => search && catchUp());
document.addEventListener("visibilitychange", () => search && !document.hidden && catchUp());
