// Ctrl Z first takes back the marks made on this batch, one step at a time, and only then a whole round.

import { $ } from "../dom.js";
import { onKeys } from "../keys.js";
import { announce } from "../notices.js";
import { shots } from "../pictures/marks.js";
import { count } from "../words.js";

/** `onTakenBack` follows each step. Gives a function to call with the images that are about to be marked. */
export function offerSlipUndo(grid, draft, onTakenBack) {
  /** For each step, image id → its entry before, if it had one. */
  let steps = [];

  function takeBack(before) {
    draft.drop([...before.keys()]);
    draft.add([...before.values()].filter(Boolean));
    onTakenBack();
    grid.moveTo(grid.images.findIndex((image) => shots(image).some(({ id }) => before.has(id))));
    announce(`Took back the mark on ${count(before.size, "picture")}`);
  }

  grid.root.addEventListener("rearranged", () => (steps = []));
  onKeys(document, {
    "Control+z": ({ shiftKey }) => (shiftKey || !steps.length ? $(shiftKey ? "#redo" : "#undo").click() : grid.busy || takeBack(steps.pop())),
  });
  return (images) => steps.push(new Map(images.map(({ id }) => [id, draft.entries.get(id)])));
}
