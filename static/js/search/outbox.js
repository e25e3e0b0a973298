// Labels on their way to the server. They are stored in the browser first and sent in order, each
// request with a key, so that a reload or a retry neither loses nor repeats one.

import { get, newKey, post } from "../api.js";
import { notify, toast } from "../notices.js";
import { erase, keysUnder, read, write } from "../storage.js";
import { boxedElsewhere, markedLater, notStored, turnedSince } from "../words.js";
import { forApi } from "./class-labels.js";
import { accept, madeRound, overruled, search, searchId } from "./search.js";

const OUTBOX = ":outbox:";
const TIMEOUT_MS = 30_000;
const FIRST_RETRY_MS = 300;
const SLOWEST_RETRY_MS = 5000;
// No retry can mend these. Anything else may pass: a restart, a full disk, a lapsed token.
const REFUSALS = [400, 404, 413, 422];

/** search id → the sending that is under way */
const sending = new Map();
/** What was marked on this page. Another tab may send it first, but the answer is needed here. */
const own = new Map();
const leftOver = new Set(keysUnder(searchId + OUTBOX));
let lastSentAt = 0;

const waiting = (id) => [...keysUnder(id + OUTBOX), ...(id === searchId ? own.keys() : [])].sort();

function pause(milliseconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    addEventListener("online", resolve, { once: true });
  });
}

async function deliver(id, place) {
  const body = own.get(place) ?? read(place);
  if (!body) return;
  const answer = await post(`/sessions/${id}/labels`, body, AbortSignal.timeout(TIMEOUT_MS));
  const { made_round, superseded, turned, merged, ...state } = answer;
  if (own.has(place) || leftOver.has(place)) madeRound(made_round);
  if (id === searchId) accept(state);
  const later = superseded.length - turned.length;
  const news = [
    later && (state.classes ? notStored : markedLater)(later),
    turned.length && turnedSince(turned.length),
    merged.length && boxedElsewhere(merged.length),
  ].filter(Boolean);
  if (!news.length) return;
  toast(news.join(" "));
  if (id === searchId) overruled();
}

async function sendAll(id) {
  let delay = FIRST_RETRY_MS;
  let refusal;
  for (let place; (place = waiting(id)[0]); ) {
    try {
      await deliver(id, place);
    } catch (error) {
      if (!REFUSALS.includes(error.status)) {
        notify("outbox", `${error.message} Your marks are kept here and will be sent by themselves.`);
        await pause(delay);
        delay = Math.min(2 * delay, SLOWEST_RETRY_MS);
        continue;
      }
      // This throws if the search is unknown, as when another collection has taken the port.
      if (error.status === 404) await get(`/sessions/${id}`);
      refusal = error;
    }
    erase(place);
    own.delete(place);
  }
  notify("outbox", null);
  if (refusal) throw refusal;
}

/** Resolves once the server has every label of a search, by default the one on show. */
export function flush(id = searchId) {
  const next = () => sendAll(id);
  sending.set(id, (sending.get(id) ?? Promise.resolve()).then(next, next));
  return sending.get(id);
}

/** What `load` gives once the server has every label. It is asked again if they changed meanwhile. */
export async function afterMarks(load) {
  const moment = () => `${lastSentAt} ${search?.revision}`;
  for (;;) {
    await flush();
    const [before, answer] = [moment(), await load()];
    if (moment() === before) return answer;
  }
}

/** Flushes every search. Never rejects. Gives whether anything was waiting. */
export async function flushAll() {
  const places = keysUnder("").filter((place) => place.includes(OUTBOX));
  const ids = new Set(places.map((place) => place.split(OUTBOX)[0]));
  await Promise.allSettled([...ids].map((id) => flush(id)));
  return ids.size > 0;
}

/** `source` says where the labels were given: "batch", "audit" or "review". */
export function send(labels, source) {
  const body = { labels: labels.map(forApi), source, key: newKey() };
  lastSentAt = Math.max(Date.now(), lastSentAt + 1);
  const place = `${searchId}${OUTBOX}${lastSentAt}:${body.key}`;
  own.set(place, body);
  write(place, body);
  return flush();
}
