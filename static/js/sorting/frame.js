// What every page of a search that sorts has, beyond what all searches have.

import { $$ } from "../dom.js";
import { onKeys } from "../keys.js";

export { whenOpen } from "../search/frame.js";

// The numbers are the classes' here.
const turn = (by) => () => {
  const tabs = $$(".tabs a:not([hidden])");
  tabs.at((tabs.findIndex((tab) => tab.ariaCurrent) + by) % tabs.length).click();
};
onKeys(document, { "<": turn(-1), ">": turn(1) });
