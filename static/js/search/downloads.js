// What the export dialogs of finding and of sorting share.

import { $, showLines, showText } from "../dom.js";
import { count } from "../words.js";

export const OUT_OF_REACH = "The folder is out of reach, so only lists can be exported.";

/** `one` and `many` say what is left out: "match is", "matches are". */
export function drawMissing({ missing, missing_paths: paths }, one, many) {
  const summary = `${count(missing, one, many)} left out, because ${missing === 1 ? "its file is" : "their files are"} missing`;
  showLines($("#export-missing"), summary, paths, missing);
}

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
