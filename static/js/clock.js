// The server's clock, by which marks made on different devices are put in order.

let offset = 0;
let latest = 0;

/** The server read `time` between `sent` and now. A slow reply leaves a good offset as it is. */
export function setClock(time, sent) {
  offset = Math.min(Math.max(offset, time - Date.now()), time - sent);
  latest = Math.max(latest, time);
}

/** In milliseconds since the epoch, and later than every earlier reading. */
export const serverTime = () => (latest = Math.max(latest + 1, Date.now() + offset));
