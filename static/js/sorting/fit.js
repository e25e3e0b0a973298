// The tallest rows with which all the groups of a batch show at once.

import { $$ } from "../dom.js";
import { clamp } from "../pictures/boxes.js";

const LARGEST_ROW = 280;
/** The least row that is fitted. An animal is small in its frame. */
const LEAST_ROW = { pictures: 92, frames: 150 };
const SCROLLED_ROW = 132;
/** In pixels, around a group and between its tiles. */
const [PADDING, GAP] = [12, 6];
const MOST_ABREAST = 5;
const CLOSE_ENOUGH = 2;

const staysAbreast = (tile, row) => tile.dataset.shots > MOST_ABREAST || tile.offsetHeight < 2 * row;

/** Triggers are too wide to pack well, so the least row grows until those of the usual length fill the width. */
function rowToFill(root, triggers) {
  root.style.setProperty("--fitted-row", `${SCROLLED_ROW}px`);
  const [usual] = [...Map.groupBy(triggers, ({ dataset }) => dataset.shots).values()].sort((a, b) => b.length - a.length);
  const widest = Math.max(...usual.map((tile) => tile.offsetWidth));
  const room = root.offsetWidth - PADDING + GAP;
  const abreast = Math.max(1, Math.floor(room / (widest + GAP)));
  return clamp(Math.floor((SCROLLED_ROW * (room / abreast - GAP)) / widest), SCROLLED_ROW, LARGEST_ROW);
}

/** Groups wrap, and so do the tiles in each, so the browser is asked rather than followed. */
export function fitGroups(root, bar) {
  const setRow = (row) => root.style.setProperty("--fitted-row", `${row}px`);
  const fits = (row) => {
    setRow(row);
    return root.getBoundingClientRect().bottom + scrollY <= innerHeight - bar.offsetHeight;
  };
  const triggers = $$("[data-shots]", root);
  const ofFrames = triggers.length > 1;
  const smallest = LEAST_ROW[ofFrames ? "frames" : "pictures"];
  const scrolledTo = scrollY;
  const scrolls = !fits(smallest);
  const scrolled = scrolls && ofFrames ? rowToFill(root, triggers) : SCROLLED_ROW;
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
