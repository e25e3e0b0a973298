// The switch that zooms a page's tiles to their regions. It stays as it was left, until the next batch.

import { $ } from "../dom.js";
import { announce, toast } from "../notices.js";
import { erase, read, write } from "../storage.js";

const button = $("#close-ups");
const place = `${document.body.dataset.search}:close-ups`;
const grids = new Set();
let on = Boolean(button && read(place));

export const closeUpsAreOn = () => on;

/** The button shows only while there is something to zoom to. */
export function offerCloseUps(grid) {
  if (!button) return;
  grids.add(grid);
  button.hidden = ![...grids].some(({ images, marks }) => images.some((image) => marks.regionOf(image)));
  button.setAttribute("aria-pressed", on);
}

export function setCloseUps(wanted) {
  if (on === wanted) return;
  on = wanted;
  if (on) write(place, true);
  else erase(place);
  for (const grid of grids) grid.draw();
}

export function toggleCloseUps() {
  if (!button) return;
  if (button.hidden) return toast("None of these pictures has an outline or a box to zoom to.");
  setCloseUps(!on);
  announce(on ? "Zoomed to the outlines" : "Whole pictures");
}

button?.addEventListener("click", ({ detail }) => {
  toggleCloseUps();
  // Enter and Space are for the pictures again.
  const main = detail && [...grids].find(({ options }) => options.main);
  if (main) main.moveTo(main.cursor, { scroll: false });
});
