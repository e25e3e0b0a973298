// A grid on a search's pages: its pictures open at full size or as bursts, and start new searches.

import { pictureUrl, startSearch } from "../api.js";
import { $ } from "../dom.js";
import { onKeys } from "../keys.js";
import { withKey } from "../once.js";
import { showUntilBack } from "../pictures/back.js";
import { chooseBox } from "../pictures/box.js";
import { Grid } from "../pictures/grid.js";
import { markButtons } from "../pictures/mark-buttons.js";
import { alone, shots } from "../pictures/marks.js";
import { openViewer } from "../pictures/viewer.js";
import { fileName, likeName } from "../words.js";

const dialog = $("#burst");
const burstGrids = new Map();
let openShots, openedFrom;

const drawButtons = markButtons(dialog, () => openShots);

function openBurst(image, { marks, root: from }) {
  if (!image.burst?.length) return;
  openedFrom = from;
  if (!burstGrids.has(marks)) {
    const root = $(".grid", dialog).cloneNode();
    burstGrids.set(marks, markingGrid(root, { marks, toggles: true }));
    marks.addEventListener("change", () => dialog.open && drawButtons());
  }
  openShots = burstGrids.get(marks);
  $(".grid", dialog).replaceWith(openShots.root);
  openShots.show(shots(image).map(alone));
  drawButtons();
  showUntilBack(dialog);
  openShots.moveTo(0);
}

const start = (from) => startSearch(withKey("start", from));

const actions = {
  view: openViewer,
  draw: (image, grid) => openViewer(image, grid, { drawing: true }),
  burst: (image, grid) => (dialog.open ? dialog.close() : openBurst(image, grid)),
  like: ({ id, path }) => start({ name: likeName([fileName(path)]), examples: [id] }),
  box: (image, { marks }) => {
    const { id, path } = image;
    const name = likeName([`part of ${fileName(path)}`]);
    chooseBox(pictureUrl(image, "preview"), (box) => start({ name, boxes: [{ image: id, ...box }] }), marks.regionOf(image));
  },
};

export function markingGrid(root, options) {
  const tools = options.toggles ? ["irrelevant", "skip", "view"] : ["relevant", "irrelevant"];
  return new Grid(root, { tools, ...options, actions: { ...actions, ...options.actions } });
}

onKeys(dialog, { Enter: () => dialog.close() });
document.addEventListener("rearranged", ({ target }) => target === openedFrom && dialog.close());
