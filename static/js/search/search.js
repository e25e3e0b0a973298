// The search that this page shows, kept in step with other tabs and devices.

import { get, patch } from "../api.js";
import { fromApi } from "./class-labels.js";

export const searchId = document.body.dataset.search;
export const searchPath = `/sessions/${searchId}`;
export const sorts = "sorts" in document.body.dataset;
export let search = null;

const IDS_A_REQUEST = 100;

const events = new EventTarget();
const otherTabs = new BroadcastChannel(`morelike:${searchId}`);

/**
 * "data": `search` has new contents.  "settings": they were changed here.
 * "elsewhere": another tab or device changed something.  "gone": it was deleted.
 * "round": labels given here made a round, whose id the listener is given.
 * "overruled": marks were not stored quite as they were sent.
 */
export const onSearch = (name, listener) => events.addEventListener(name, ({ detail }) => listener(detail ?? undefined));
const emit = (name, detail) => events.dispatchEvent(new CustomEvent(name, { detail }));

export const madeRound = (id) => id && emit("round", id);
export const overruled = () => emit("overruled");

/** Takes the server's answer to a change made here. */
export function accept(changed) {
  // Answers can overtake one another.
  if (!(changed.revision < search?.revision)) search = changed;
  emit("data");
  tellOtherTabs();
}

export const tellOtherTabs = () => otherTabs.postMessage(null);

export async function refreshSearch() {
  const before = search;
  try {
    const fetched = await get(searchPath);
    if (search === before || fetched.revision >= search.revision) search = fetched;
  } catch (error) {
    if (error.status === 404) emit("gone");
    throw error;
  }
  emit("data");
}

/** The labels that the server has for these images, each {image, label, made_at}. */
export async function storedLabels(ids) {
  const labels = [];
  for (let at = 0; at < ids.length; at += IDS_A_REQUEST) {
    const image = ids.slice(at, at + IDS_A_REQUEST);
    labels.push(...(await get(`${searchPath}/labels`, { image, limit: IDS_A_REQUEST })).items);
  }
  return labels.map(fromApi);
}

export async function changeSettings(changes) {
  accept(await patch(searchPath, changes));
  emit("settings");
}

/** Some answers leave out a cut that nobody moved, so that alone is no change. */
const fingerprint = () => JSON.stringify({ ...search, cut: search?.cut_moved && search.cut });

export async function catchUp() {
  const before = fingerprint();
  await refreshSearch();
  if (fingerprint() !== before) emit("elsewhere");
}

otherTabs.addEventListener("message", () => search && catchUp());
document.addEventListener("visibilitychange", () => search && !document.hidden && catchUp());
