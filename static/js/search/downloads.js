// The export dialog's list of what a search was taught.

import { $, showText } from "../dom.js";

/** `offers` maps each download's name to [its size in words, why it cannot be had]. */
export function drawDownloads(offers) {
  for (const [name, [size, reason]] of Object.entries(offers)) {
    const link = $(`#export-${name} a`);
    link.setAttribute("aria-disabled", Boolean(reason));
    if (reason) link.removeAttribute("href");
    else link.href = link.dataset.href;
    $(".size", link).textContent = reason ? "" : size;
    $(".does", link).hidden = Boolean(reason);
    showText($(".why-not", link), reason);
  }
}
