// The server's clock, by which marks made on different devices are put in order.

let offset = 0;
let latest = 0;

/** The server read `stamp` between `sent` and now. A slow reply leaves a good offset as it is. */
export function setClock(stamp, sent) {
  offset = Math.min(Math.max(offset, stamp - Date.now()), stamp - sent);
  latest = Math.max(latest, stamp);
}

/** In milliseconds since the epoch, and later than every earlier reading. */
export const serverTime = () => (latest = Math.max(latest + 1, Date.now() + offset));
