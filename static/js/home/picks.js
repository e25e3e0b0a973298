// What has been picked for a search that is not yet started. It outlasts a reload, in this tab.

import { status } from "../status.js";

// Another collection may be served from this address after a restart.
const place = () => `morelike:picks:${status.folder}`;

export function keepPicks(picks) {
  try {
    if (picks) sessionStorage.setItem(place(), JSON.stringify(picks));
    else sessionStorage.removeItem(place());
  } catch {
    // The browser refuses to store, so they last as long as the page.
  }
}

export function keptPicks() {
  try {
    return JSON.parse(sessionStorage.getItem(place()));
  } catch {
    return null;
  }
}
