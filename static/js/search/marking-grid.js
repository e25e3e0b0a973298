// A grid on a search's pages: its pictures open at full size or as bursts, and start new searches.

import { imageUrl, startSearch } from "../api.js";
import { $ } from "../dom.js";
import { onKeys } from "../keys.js";
import { chooseBox } from "../pictures/box.js";
import { Grid } from "../pictures/grid.js";
import { markButtons } from "../pictures/mark-buttons.js";
import { alone, shots } from "../pictures/marks.js";
import { openViewer } from "../pictures/viewer.js";
import { fileName, likeName } from "../words.js";

const dialog = $("#burst");
const burstGrids = new Map();
let openShots;

const drawButtons = markButtons(dialog, () => openShots);

function openBurst(image, { marks }) {
  if (!image.burst?.length) return;
  if (!burstGrids.has(marks)) {
    const root = $(".grid", dialog).cloneNode();
    burstGrids.set(marks, markingGrid(root, { marks, toggles: true }));
    marks.addEventListener("change", () => dialog.open && drawButtons());
  }
  openShots = burstGrids.get(marks);
  $(".grid", dialog).replaceWith(openShots.root);
  openShots.show(shots(image).map(alone));
  drawButtons();
  dialog.showModal();
  openShots.moveTo(0);
}

const actions = {
  view: openViewer,
  burst: (image, grid) => (dialog.open ? dialog.close() : openBurst(image, grid)),
  like: ({ id, path }) => startSearch({ name: likeName([fileName(path)]), examples: [id] }),
  box: ({ id, path }) => {
    const name = likeName([`part of ${fileName(path)}`]);
    chooseBox(imageUrl(id, "preview"), (box) => startSearch({ name, boxes: [{ image: id, ...box }] }));
  },
};

export function markingGrid(root, options) {
  const tools = options.toggles ? ["irrelevant", "skip", "view"] : ["relevant", "irrelevant"];
  return new Grid(root, { tools, ...options, actions: { ...actions, ...options.actions } });
}

onKeys(dialog, { Enter: () => dialog.close() });
