// One picture of a grid at full size, with its facts. It is marked alone here, even a shot of a burst.

import { imageUrl, pictureUrl } from "../api.js";
import { $, $$, el } from "../dom.js";
import { onKeys } from "../keys.js";
import { count, dateAndTime, fileName, number } from "../words.js";
import { showUntilBack } from "./back.js";
import { showDetails } from "./details.js";
import { FullResolution } from "./full-resolution.js";
import { trueAspect } from "./layout.js";
import { markButtons } from "./mark-buttons.js";
import { shots } from "./marks.js";
import { ViewerBoxes } from "./viewer-boxes.js";
import { Zoom } from "./zoom.js";

const PAN_PIXELS = 80;
const SWIPE_PIXELS = 60;

const dialog = $("#viewer");
const stage = $("#viewer-stage");
const frame = $(".viewer-frame", stage);
const steps = $$("[data-step]", dialog);
let grid, shown, sharpest, touch;

export const viewing = () => ({ grid, image: shown });
const tileOnShow = () => grid.images[grid.cursor];
const isShown = ({ id }) => id === shown.id;

/** The shot before (`by` -1) or after (+1) the one on show, and its tile's place. */
function neighbour(by) {
  const all = grid.images.flatMap((image, place) => shots(image).map((shot) => ({ shot, place })));
  return all[all.findIndex(({ shot }) => isShown(shot)) + by];
}

const drawButtons = markButtons(dialog, () => ({ marks: grid.marks, images: [shown] }));
const boxes = new ViewerBoxes(stage, () => zoom.inView);
const zoom = new Zoom(stage, frame, {
  isDrawing: () => boxes.drawing,
  onChange(zoomed) {
    $("#viewer-zoom").setAttribute("aria-pressed", zoomed);
    full.follow();
  },
});
const full = new FullResolution(frame, () => zoom.inView, (whole) => put((sharpest = Object.assign(whole, { alt: shown.path }))));

/** The frame takes the picture's shape, so that boxes lie where they belong. */
function put(picture) {
  const loaded = picture.naturalWidth > 0;
  const aspect = loaded ? picture.naturalWidth / picture.naturalHeight : trueAspect(shown);
  frame.style.setProperty("--aspect", aspect ?? 1);
  frame.classList.toggle("loaded", loaded);
  if (frame.firstElementChild !== picture) frame.firstElementChild.replaceWith(picture);
}

function picture(size) {
  const { id, path } = shown;
  const onerror = ({ target }) => target.replaceWith(el("p", { class: "note" }, "This picture is out of reach."));
  const onload = ({ target }) => {
    if (target.isConnected) put(target);
    if (dialog.open && shown.id === id) grid.options.onViewed?.(shown);
  };
  sharpest = el("img", { src: pictureUrl(shown, size), alt: path, draggable: false, onerror, onload });
  return sharpest;
}

/** The picture on show stays until a sharper one has arrived, and for good if none does. */
function sharpen(size) {
  const better = picture(size);
  better.decode().then(() => sharpest === better && put(better), () => {});
}

function toggleZoom() {
  const region = zoom.scale === 1 && !grid.options.words && grid.marks.regionOf(shown);
  if (region) zoom.toRegion(region);
  else zoom.toggle();
}

function facts(image) {
  const { taken_at, width, height, copies, companions, missing } = image;
  const burst = shots(tileOnShow());
  return [
    `${number(grid.cursor + 1)} of ${number(grid.images.length)}`,
    [null, "skip"].includes(grid.marks.labelOf(image)) && grid.options.chance?.(image)?.full,
    burst.length > 1 && `Shot ${burst.findIndex(isShown) + 1} of ${burst.length} in this burst`,
    taken_at && `Taken ${dateAndTime(taken_at)}`,
    width && `${width} × ${height}`,
    copies?.length && count(copies.length, "other copy", "other copies"),
    companions?.length && `With ${companions.map(fileName).join(", ")}`,
    missing && "The file is missing",
  ].filter(Boolean).join(" · ");
}

function show(image) {
  shown = image;
  $("#viewer-path").textContent = image.path;
  $("#viewer-facts").textContent = facts(image);
  showDetails(image, $("#viewer-details"));
  $("#viewer-original").href = imageUrl(image.id, "original");
  $("#viewer-original").download = fileName(image.path);
  put(picture("thumbnail"));
  sharpen("preview");
  full.show(image);
  boxes.show(image, grid.options.words ? null : grid.marks);
  zoom.fullWidth = image.width ?? 0;
  zoom.to(1);
  drawButtons();
  grid.options.onShow?.(image);
  for (const button of steps) {
    const next = neighbour(Number(button.dataset.step));
    button.setAttribute("aria-disabled", !next);
    if (next) el("img", { fetchpriority: "low", src: pictureUrl(next.shot, "preview") });
  }
}

export function step(by) {
  const next = neighbour(by);
  if (!next) return drawButtons();
  grid.moveTo(next.place, { focus: false });
  show(next.shot);
}

function mark(label) {
  if (!(label in (grid.options.words ?? { [label]: true }))) return;
  boxes.save();
  grid.marks.set([shown], label);
  if (label) step(1);
  else drawButtons();
}

function keep() {
  if ($("#viewer-keep").hidden) return;
  boxes.save();
  grid.act("keep", shown);
  step(1);
}

function leaveFor(action) {
  boxes.save();
  dialog.close();
  grid.act(action, shown);
}

export function openViewer(image, from, { drawing = false } = {}) {
  grid = from;
  boxes.drawing = drawing;
  $(".mark-buttons", dialog).hidden = Boolean(grid.options.words);
  $("#viewer-keep").hidden = !grid.root.classList.contains("second-look");
  showUntilBack(dialog);
  show(image);
}

for (const button of steps) button.addEventListener("click", () => step(+button.dataset.step));
$("#viewer-zoom").addEventListener("click", toggleZoom);
$("#viewer-close").addEventListener("click", () => dialog.close());
$("#viewer-keep").addEventListener("click", keep);
$("#viewer-like").addEventListener("click", () => leaveFor("like"));
$("#viewer-box").addEventListener("click", () => leaveFor("box"));
// Before any button acts, so that changes are made in the order in which they were given.
dialog.addEventListener("click", () => boxes.save(), true);
dialog.addEventListener("cancel", () => boxes.save());
dialog.addEventListener("close", () => {
  boxes.save();
  if (!$("#box").open) grid.moveTo(grid.cursor);
});
for (const moving of [stage, visualViewport]) moving.addEventListener("scroll", () => dialog.open && full.follow());
visualViewport.addEventListener("resize", () => dialog.open && full.follow());

document.addEventListener("drawn", ({ target }) => {
  if (!dialog.open || target !== grid.root) return;
  drawButtons();
  boxes.follow();
});

// The grid may be given other pictures meanwhile.
document.addEventListener("rearranged", ({ target }) => {
  if (!dialog.open || target !== grid.root) return;
  if (!tileOnShow() || !shots(tileOnShow()).some(isShown)) dialog.close();
});

stage.addEventListener("touchstart", ({ touches }) => (touch = touches.length === 1 && touches[0]), { passive: true });
stage.addEventListener("touchend", ({ changedTouches: [end] }) => {
  if (!touch || boxes.drawing || zoom.scale > 1 || visualViewport.scale > 1) return;
  const [across, down] = [end.clientX - touch.clientX, end.clientY - touch.clientY];
  if (Math.abs(across) > Math.max(SWIPE_PIXELS, Math.abs(down))) step(-Math.sign(across));
});

/** An arrow moves the chosen box; or else a picture that is zoomed; or else to another picture. */
const arrow = (across, down) => (event) => {
  if (boxes.editor.nudge(event)) return;
  if (zoom.scale > 1) stage.scrollBy(across * PAN_PIXELS, down * PAN_PIXELS);
  else if (across) step(across);
};
// While drawing, a key that is meant for a box must never take the whole mark off.
const erase = () => (boxes.drawing ? boxes.editor.remove() : mark(null));
const takeBack = ({ shiftKey }) => shiftKey || boxes.undo();
onKeys(dialog, {
  ArrowLeft: arrow(-1, 0),
  ArrowRight: arrow(1, 0),
  ArrowUp: arrow(0, -1),
  ArrowDown: arrow(0, 1),
  " ": () => {
    boxes.save();
    grid.marks.toggle([shown], "relevant");
  },
  d: () => boxes.toggle(),
  a: () => boxes.drawing && boxes.editor.add(),
  o: () => boxes.accept(),
  u: takeBack,
  "Control+z": takeBack,
  y: () => mark("relevant"),
  n: () => mark("irrelevant"),
  s: () => mark("skip"),
  Backspace: erase,
  Delete: erase,
  k: keep,
  z: toggleZoom,
  "+": () => zoom.by(1.4),
  "=": () => zoom.by(1.4),
  "-": () => zoom.by(1 / 1.4),
  l: () => leaveFor("like"),
  p: () => leaveFor("box"),
  v: () => {
    boxes.save();
    dialog.close();
  },
});
