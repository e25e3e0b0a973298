// Labels on their way to the server. They are stored in the browser first and sent in order, each
// request with a key, so that a reload or a retry neither loses nor repeats one.

import { post } from "../api.js";
import { notify } from "../notices.js";
import { erase, keysUnder, read, write } from "../storage.js";
import { accept, refreshSearch, searchId, searchPath } from "./search.js";

const PLACE = `${searchId}:outbox:`;
const TIMEOUT_MS = 30_000;
const FIRST_RETRY_MS = 300;
const SLOWEST_RETRY_MS = 5000;
// No retry can mend these. Anything else may pass: a restart, a full disk, a lapsed token.
const REFUSALS = [400, 404, 413, 422];

let sending = Promise.resolve();
let lastStamp = 0;

const waiting = () => keysUnder(PLACE);

function pause(milliseconds) {
  return new Promise((resolve) => {
    setTimeout(resolve, milliseconds);
    addEventListener("online", resolve, { once: true });
  });
}

async function sendAll() {
  let delay = FIRST_RETRY_MS;
  let refusal;
  for (let place; (place = waiting()[0]); ) {
    try {
      const body = read(place);
      if (body) accept(await post(`${searchPath}/labels`, body, AbortSignal.timeout(TIMEOUT_MS)));
    } catch (error) {
      if (!REFUSALS.includes(error.status)) {
        notify("outbox", `${error.message} Your marks are kept here and will be sent by themselves.`);
        await pause(delay);
        delay = Math.min(2 * delay, SLOWEST_RETRY_MS);
        continue;
      }
      // This throws if the search is unknown, as when another collection has taken the port.
      if (error.status === 404) await refreshSearch();
      refusal = error;
    }
    erase(place);
  }
  notify("outbox", null);
  if (refusal) throw refusal;
}

/** Resolves once the server has every label. */
export function flush() {
  sending = sending.then(sendAll, sendAll);
  return sending;
}

export function send(labels) {
  // crypto.randomUUID is missing over plain HTTP, as on a home network.
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  lastStamp = Math.max(Date.now(), lastStamp + 1);
  write(`${PLACE}${lastStamp}:${key}`, { labels, key });
  return flush();
}
