// A dialog whose numbers are the server's count of what its download holds.

import { newestOnly } from "../api.js";
import { $, el } from "../dom.js";
import { onCollectionChange } from "../status.js";
import { onSearch } from "./search.js";

const CHANGED = "The numbers have changed. Check them, and download again.";

/**
 * `fetchCounts` gives { counts } or { reason }. `draw` shows either, or {} while neither is known,
 * and disables the button if there is nothing to download. Returns a function that counts afresh.
 */
export function countedDownload(form, { fetchCounts, draw, address, onDownload }) {
  const dialog = form.closest("dialog");
  let described;
  function show(answer) {
    described = JSON.stringify(answer.counts);
    draw(answer);
  }
  const update = newestOnly(fetchCounts, show);
  onSearch("data", () => dialog.open && update());
  onCollectionChange(() => dialog.open && update());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const [seen, href] = [described, address()];
    const answer = await fetchCounts();
    if (href !== address()) return;
    show(answer);
    if ($("button.primary", form).disabled) return;
    // Nothing is downloaded but what the dialog has described.
    if (described !== seen) return void ($(".error", form).textContent = CHANGED);
    onDownload?.();
    el("a", { href, download: "" }).click();
  });
  return () => {
    show({});
    return update();
  };
}
