// The tallest rows with which all the groups of a batch show at once.

import { $$ } from "../dom.js";

const LARGEST_ROW = 280;
/** The least row that is fitted, and the row when the page scrolls. An animal is small in its frame. */
const ROWS = { pictures: [92, 132], frames: [150, 168] };
const MOST_ABREAST = 5;
const CLOSE_ENOUGH = 2;

const staysAbreast = (tile, row) => tile.dataset.shots > MOST_ABREAST || tile.offsetHeight < 2 * row;

/** Groups wrap, and so do the tiles in each, so the browser is asked rather than followed. */
export function fitGroups(root, bar) {
  const setRow = (row) => root.style.setProperty("--fitted-row", `${row}px`);
  const fits = (row) => {
    setRow(row);
    return root.getBoundingClientRect().bottom + scrollY <= innerHeight - bar.offsetHeight;
  };
  const triggers = $$("[data-shots]", root);
  const [smallest, scrolled] = ROWS[triggers.length > 1 ? "frames" : "pictures"];
  const scrolledTo = scrollY;
  const scrolls = !fits(smallest);
  let [low, high] = scrolls ? [scrolled, scrolled] : [smallest, LARGEST_ROW];
  while (high - low > CLOSE_ENOUGH) {
    const middle = Math.round((low + high) / 2);
    if (fits(middle) && triggers.every((tile) => staysAbreast(tile, middle))) low = middle;
    else high = middle;
  }
  setRow(low);
  // A heading that can scroll away does not tell every picture's suggestion.
  root.classList.toggle("scrolls", scrolls);
  scrollTo(scrollX, scrolledTo);
}
